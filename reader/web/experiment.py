from django.http import HttpResponse
from django.views.decorators.http import require_POST

from reader.listwise.experiment import note_sighting
from reader.web.article import visible
from reader.web.request import Request


@require_POST
def seen(request: Request, pk: int) -> HttpResponse:
    visible(request, pk)
    note_sighting(request.user, pk)
    return HttpResponse(status=204)
