from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from reader.errors import Refusal
from reader.listwise.experiment import check, start, stop
from reader.listwise.report import Report
from reader.models.experiments import Experiment


class ExperimentForm(forms.ModelForm):
    def clean(self) -> None:
        if not self.errors:
            try:
                check(self.cleaned_data["first"], self.cleaned_data["second"])
            except Refusal as refusal:
                raise forms.ValidationError(str(refusal)) from refusal


@admin.register(Experiment)
class ExperimentAdmin(admin.ModelAdmin):
    """Adding one starts it. After that it can only be stopped, and its page is its report."""

    form = ExperimentForm
    list_display = ["__str__", "running", "started", "ends"]
    actions = ["stop_now"]

    @admin.display(boolean=True)
    def running(self, experiment: Experiment) -> bool:
        return experiment.running

    @admin.action(description="Stop now", permissions=["add"])
    def stop_now(self, request: HttpRequest, experiments: QuerySet[Experiment]) -> None:
        for experiment in experiments:
            stop(experiment)
        self.message_user(request, "Stopped. Its readers have their usual reasons again.")

    def save_model(self, request: HttpRequest, obj: Experiment, form: Any, change: bool) -> None:
        start(obj)

    def has_change_permission(self, request: HttpRequest, obj: Experiment | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Experiment | None = None) -> bool:
        return super().has_delete_permission(request) and not (obj and obj.running)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context["show_save_and_add_another"] = False
        page = super().render_change_form(request, context, *args, **kwargs)
        if not (experiment := kwargs["obj"]):
            return page
        # The engine is named because Jinja, which comes first, would find this template too.
        context |= {"report": Report(experiment), "title": "Report"}
        return TemplateResponse(request, "admin/experiment.html", context, using="django")
