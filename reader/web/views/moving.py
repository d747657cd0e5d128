"""Moving in from another reader's file or server."""

from collections.abc import Callable
from contextlib import ExitStack

from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from reader.models import Import
from reader.portability.moving import background, files
from reader.portability.moving.belongings import Belongings, Progress
from reader.portability.moving.bringing import Report, bring, is_quick
from reader.portability.moving.servers import sign_in
from reader.runtime.worker import wake
from reader.tasks import refresh_due
from reader.web.notices import done
from reader.web.request import Request, text, uploaded


@require_POST
def from_file(request: Request) -> HttpResponse:
    file = uploaded(request, files.MAX_BYTES)
    with ExitStack() as stack:
        things = stack.enter_context(Belongings())
        files.read(file, file.name or "", things)
        if not is_quick(request.user, things):
            response = _in_background(request, things, lambda *_: None)
            stack.pop_all()  # the import closes it
            return response
        report = bring(request.user, things)
    if not report.feeds:
        return done(request, report.summary)
    wake(refresh_due)
    return render(request, "imported.html", {"report": report, "here": "/feeds/"})


@require_POST
@sensitive_post_parameters("password")
def from_server(request: Request) -> HttpResponse:
    form = request.POST
    server = sign_in(text(form, "address"), text(form, "login"), form.get("password", ""))
    return _in_background(request, Belongings(), server.read)


def _in_background(
    request: Request, things: Belongings, fill: Callable[[Belongings, Progress], None]
) -> HttpResponse:
    def work(progress: Progress) -> Report:
        with things:
            fill(things, progress)
            report = bring(request.user, things, progress)
        wake(refresh_due)
        return report

    background.start(request.user, work)
    return done(request, to="/import/")


@require_safe
def state(request: Request) -> HttpResponse:
    if not (job := Import.objects.filter(user=request.user).first()):
        return HttpResponseRedirect("/feeds/add/")
    if job.report:
        return render(request, "imported.html", {"report": job.report})
    return render(request, "importing.html", {"job": job})


@require_safe
def progress(request: Request) -> HttpResponse:
    job = Import.objects.filter(user=request.user).first()
    if job and job.is_running:
        return render(request, "parts/importing.html", {"job": job})
    return HttpResponse(headers={"HX-Trigger": "redraw", "HX-Reswap": "none"})
