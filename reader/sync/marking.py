"""The calls that mark items."""

from django.db import transaction
from django.utils import timezone

from reader.errors import Refusal
from reader.models import Article, Event
from reader.shelf import bulk, events
from reader.sync import names
from reader.sync.calls import Call, endpoint
from reader.sync.streams import Selection

# Clients save up marks for a minute or two. More reads than this at once are a sweep, and teach nothing.
FEW = 3


@endpoint
def edit_tag(call: Call) -> None:
    """Items that the reader cannot see are passed over, or the client would send them again for ever."""
    ids = {names.item_id(name) % names.PICK for name in call.all("i")}
    articles = Article.objects.visible_to(call.user).filter(pk__in=ids)
    added, removed = ({names.stream(tag) for tag in call.all(side)} for side in "ar")
    if names.UNREAD in added:
        removed.add(names.READ)
    with transaction.atomic():
        for tag in (added - removed) & names.KINDS.keys():
            if len(ids) <= FEW:
                for pk in articles.values_list("pk", flat=True):
                    events.record(call.user, pk, names.KINDS[tag][0])  # which notes its place on the shelf
            else:
                events.record_all(
                    call.user, articles, Event.Kind.SKIPPED if tag == names.READ else names.KINDS[tag][0]
                )
        for tag in removed & names.KINDS.keys():
            events.take_back_all(call.user, articles, names.KINDS[tag], timezone.now())


@endpoint
def mark_all_as_read(call: Call) -> None:
    if not (stream := names.stream(call.one("s"))):
        raise Refusal("Name the stream to mark, as s.")
    selection = Selection(call, [stream], [names.READ], before=names.time(call.one("ts"), end=True))
    bulk.skip(call.user, (selection.ids() % names.PICK).tolist())
