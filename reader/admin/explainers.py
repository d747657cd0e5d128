from datetime import datetime

from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from reader.admin.base import Viewer
from reader.models.experiments import Kind
from reader.models.explainers import FEWEST_CARDS, GOOD_ENOUGH, Estimator, Explainer
from reader.tasks.listwise import train_explainer
from reader.tasks.wake import wake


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
        if settings.EXPLAINER != Kind.QLISTEN:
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
