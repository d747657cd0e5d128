from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from reader.models import Subscription
from reader.search import search
from reader.web.request import Request, number, text

PAGE = 25


@require_safe
def results(request: Request) -> HttpResponse:
    query, start = text(request.GET, "q"), number(request.GET, "start") or 0
    feed, saved, unread = number(request.GET, "feed"), "saved" in request.GET, "unread" in request.GET
    hits = search(request.user, query, feed=feed, saved=saved, unread=unread, offset=start, limit=PAGE + 1)
    named = Subscription.objects.filter(user=request.user).values_list("feed", "title", "feed__title")
    context = {
        "q": query,
        "filters": {"feed": feed, "saved": int(saved), "unread": int(unread)},
        "hits": hits[:PAGE],
        "next": len(hits) > PAGE and start + PAGE,
        "feeds": {pk: name or title or "Untitled feed" for pk, name, title in named},
    }
    return render(request, "search.html", context)
