from django.urls import include, path

from reader.sync import account, feeds, marking, reading

calls = [
    path("token", account.token),
    path("user-info", account.user_info),
    path("tag/list", feeds.tags),
    path("rename-tag", feeds.rename_tag),
    path("disable-tag", feeds.disable_tag),
    path("subscription/list", feeds.listing),
    path("subscription/edit", feeds.edit),
    path("subscription/quickadd", feeds.quick_add),
    path("subscription/import", feeds.import_opml),
    path("subscription/export", feeds.export_opml),
    path("unread-count", reading.unread_count),
    path("stream/items/ids", reading.item_ids),
    path("stream/items/contents", reading.item_contents),
    path("stream/contents", reading.stream_contents),
    path("stream/contents/", reading.stream_contents),
    path("stream/contents/<path:stream>", reading.stream_contents),
    path("edit-tag", marking.edit_tag),
    path("mark-all-as-read", marking.mark_all_as_read),
]
urlpatterns = [path("accounts/ClientLogin", account.log_in), path("reader/api/0/", include(calls))]
