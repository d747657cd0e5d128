from django.urls import URLPattern, URLResolver, include, path

from reader.sync.greader import calls, feeds, items

api = [
    path("token", calls.token),
    path("user-info", calls.user_info),
    path("tag/list", feeds.list_tags),
    path("rename-tag", feeds.rename_tag),
    path("disable-tag", feeds.disable_tag),
    path("subscription/list", feeds.listing),
    path("subscription/edit", feeds.edit),
    path("subscription/quickadd", feeds.quick_add),
    path("subscription/import", feeds.import_opml),
    path("subscription/export", feeds.export_opml),
    path("unread-count", items.unread_count),
    path("stream/items/ids", items.item_ids),
    path("stream/items/contents", items.item_contents),
    path("stream/contents", items.stream_contents),
    path("stream/contents/", items.stream_contents),
    path("stream/contents/<path:stream>", items.stream_contents),
    path("edit-tag", items.edit_tag),
    path("mark-all-as-read", items.mark_all_as_read),
]
root: list[URLPattern | URLResolver] = [
    path("accounts/ClientLogin", calls.log_in),
    path("reader/api/0/", include(api)),
]
urlpatterns = [*root, path("api/greader.php/", include(root))]  # what apps add to a "FreshRSS" address
