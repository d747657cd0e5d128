"""The A/B test, and each reader's explainer."""

from datetime import datetime
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from reader.admin.base import Viewer
from reader.errors import Refusal
from reader.experiments.report import Report
from reader.experiments.trial import check, start, stop
from reader.models.cards import FEWEST_CARDS, GOOD_ENOUGH, Estimator, Explainer
from reader.models.experiments import Experiment, ReasonKind
from reader.runtime.worker import wake
from reader.tasks import train_explainer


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


@admin.register(Explainer)
class ExplainerAdmin(Viewer):
    list_display = ["user", "explainer", "agreement", "trained"]
    list_display_links = None
    list_select_related = ["user__points", "user__estimator"]
    fields = ["user", "explainer", "agreement"]
    ordering = ["user__username"]
    actions = ["train_now"]

    def explainer(self, row: Explainer) -> str:
        estimator: Estimator | None = getattr(row.user, "estimator", None)
        if settings.EXPLAINER != ReasonKind.QLISTEN:
            return "LISTEN, as WHYSHELF_EXPLAINER is not qlisten"
        if not estimator:
            return "LISTEN, until Q-LISTEN is trained"
        if estimator.cards < FEWEST_CARDS:
            return f"LISTEN, until there is history enough to test Q-LISTEN on {FEWEST_CARDS} cards"
        if not estimator.trusted:
            return f"LISTEN, as Q-LISTEN agrees on under {GOOD_ENOUGH:.0%} of cards"
        if not estimator.imitates(row.user.points):
            return "LISTEN, until Q-LISTEN is trained on its new points of interest"
        return "Q-LISTEN"

    @admin.display(description="Q-LISTEN’s agreement", ordering="user__estimator__agreement")
    def agreement(self, row: Explainer) -> str | None:
        estimator: Estimator | None = getattr(row.user, "estimator", None)
        return (
            f"{estimator.agreement:.1%} of {estimator.cards} cards" if estimator and estimator.cards else None
        )

    @admin.display(ordering="user__estimator__trained_at")
    def trained(self, row: Explainer) -> datetime:
        return row.user.estimator.trained_at  # the admin shows a missing row as a dash

    @admin.action(description="Train Q-LISTEN now", permissions=["train"])
    def train_now(self, request: HttpRequest, rows: QuerySet[Explainer]) -> None:
        for row in rows:
            wake(train_explainer, row.pk)
        self.message_user(request, "Q-LISTEN is being trained. Reload in a moment to see its agreement.")

    def has_train_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("reader.change_explainer")
