"""The buttons on a reason."""

from urllib.parse import urlsplit

from django.http import HttpResponse, QueryDict
from django.views.decorators.http import require_POST

from reader.shelf.build import Edition
from reader.shelf.teaching import Change, teach
from reader.shelf.wording import place
from reader.web import shelf
from reader.web.notices import done, say
from reader.web.request import Request, number, origin, text


@require_POST
def press(request: Request) -> HttpResponse:
    key, action, click = (text(request.POST, name) for name in ("key", "action", "press"))
    article, page = number(request.POST, "article"), urlsplit(origin(request))
    was = article and _rank(Edition(request.user), article)
    lesson = teach(request.user, key, action, press=click)
    edition = Edition(request.user)
    message = lesson.message + (_what_moved(was, _rank(edition, article)) if article and was else "")
    if request.htmx and page.path == "/":
        say(request, message, undoing(lesson.changes))
        return shelf.draw(request, edition, QueryDict(page.query))
    return done(request, message, undoing(lesson.changes))


def undoing(changes: list[Change]) -> dict[str, object] | None:
    return {"changes": changes} if changes else None


def _rank(edition: Edition, article: int) -> int:
    """The place of the card that stands for the article, or 0."""
    ranking = edition.ranking
    return int(ranking.ranks[ranking.lead[edition.state.corpus.rows([article])]].sum())


def _what_moved(was: int, now: int) -> str:
    if not now:
        return " That card has left the shelf."
    if now == was:
        return f" That card is still {place(now)}."
    return f" That card {'fell' if now > was else 'rose'} from {place(was)} to {place(now)}."
