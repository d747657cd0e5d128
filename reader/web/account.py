from functools import cache
from zoneinfo import available_timezones

from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse

from reader.models import User
from reader.web.request import text


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def adopt_time_zone(request: HttpRequest, user: User) -> None:
    """Take the browser's zone, unless the reader already has one."""
    if not user.time_zone and (zone := text(request.POST, "time_zone")) and zone in time_zones():
        User.objects.filter(pk=user.pk).update(time_zone=zone)


class Login(LoginView):
    template_name = "login.html"
    extra_context = {"nobody": lambda: not User.objects.exists()}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        adopt_time_zone(self.request, form.get_user())
        return super().form_valid(form)
