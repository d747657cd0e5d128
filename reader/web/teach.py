"""The buttons on a reason."""

from dataclasses import asdict
from urllib.parse import urlsplit

from django.http import HttpResponse, QueryDict
from django.views.decorators.http import require_POST

from reader.shelf.build import Edition
from reader.shelf.teaching import Lesson, teach
from reader.shelf.wording import place
from reader.web import shelf
from reader.web.notices import done, say
from reader.web.request import Request, number, origin, text


@require_POST
def press(request: Request) -> HttpResponse:
    key, action, click = (text(request.POST, name) for name in ("key", "action", "press"))
    lesson = teach(request.user, key, action, press=click)
    edition, page = Edition(request.user), urlsplit(origin(request))
    message = lesson.message + _what_moved(
        edition, number(request.POST, "article"), number(request.POST, "rank")
    )
    if request.htmx and page.path == "/":
        say(request, message, undoing(lesson))
        return shelf.draw(request, edition, QueryDict(page.query))
    return done(request, message, undoing(lesson))


def undoing(lesson: Lesson) -> dict[str, object] | None:
    return {"setting": asdict(lesson.before)} if lesson.before else None


def _what_moved(edition: Edition, article: int | None, was: int | None) -> str:
    if not article or not was or not (rows := edition.state.corpus.rows([article])).size:
        return ""
    now = int(edition.ranking.ranks[rows[0]])
    if not now:
        return " That card has left the shelf."
    if now == was:
        return f" That card is still {place(now)}."
    return f" That card {'fell' if now > was else 'rose'} from {place(was)} to {place(now)}."
