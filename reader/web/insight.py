from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from reader.shelf import insight
from reader.shelf.build import Edition
from reader.web.request import Request


@require_safe
def charts(request: Request) -> HttpResponse:
    state = Edition(request.user).state
    context = {
        "period": insight.DAYS,
        "days": insight.opened_by_day(state),
        "feeds": insight.opened_by_feed(state),
        "interests": insight.moved_interests(state),
        "places": insight.opened_by_place(state),
        "idle": insight.never_opened(state),
    }
    return render(request, "insight.html", context)
