import re
from collections.abc import Iterable
from itertools import chain

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from reader.admin.base import Viewer
from reader.models import Adjustment, Card, Event, User
from reader.models.cards import ProfileWeights
from reader.ranking.card_text import headline, reasons
from reader.ranking.profile import adjusted, learned
from reader.ranking.shelf import CurrentShelf
from reader.ranking.standing import standing

SHOWN_WEIGHTS = 150  # from each end


@admin.register(Event)
class EventAdmin(Viewer):
    list_display = ["at", "user", "kind", "article", "teaches", "rank", "withdrawn"]
    list_filter = ["kind", "teaches", "user"]
    list_select_related = ["user", "article"]
    search_fields = ["article__title"]


@admin.register(ProfileWeights)
class ProfileWeightsAdmin(Viewer):
    list_display = ["user"]
    list_select_related = ["user"]
    fields = ["user", "weights"]
    search_fields = ["user__username"]
    ordering = ["user__username"]

    @admin.display(description="strongest weights")
    def weights(self, row: ProfileWeights) -> str:
        snapshot = CurrentShelf(row.user).snapshot
        ends = (learned(snapshot, against=against, size=SHOWN_WEIGHTS)[0] for against in (False, True))
        lines = {line.key: line for line in chain(*ends, adjusted(snapshot))}
        ordered = sorted(lines.values(), key=lambda line: -line.value)
        return _table(
            ("Weight", "Key", "Evidence"), ((f"{each.value:+.3f}", each.key, each.label) for each in ordered)
        )


@admin.register(Adjustment)
class AdjustmentAdmin(Viewer):
    list_display = ["key", "value", "user"]
    list_filter = ["user"]
    list_select_related = ["user"]
    search_fields = ["key"]


@admin.register(Card)
class CardAdmin(Viewer):
    """Each re-rank stores new rows, so a card's address names its reader and its article instead."""

    list_display = ["rank", "link", "total", "because", "user"]
    list_display_links = None
    fields = ["user", "article", "rank", "score", "because", "terms"]
    list_filter = ["user"]
    list_select_related = ["user", "article"]
    search_fields = ["article__title"]
    ordering = ["user", "rank"]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Card | None:
        if not (named := re.fullmatch("([0-9]{1,17})-([0-9]{1,17})", object_id)):
            return super().get_object(request, object_id, from_field)
        if not (user := User.objects.filter(pk=named[1]).first()):
            return None
        article = int(named[2])
        card = user.cards.filter(article=article).first()
        if not card and (current := CurrentShelf(user)).snapshot.corpus.holds([article]).all():
            card = standing(current.ranking, article).card  # it has fallen or been read
        if card:
            card.pk = object_id  # for the page's own links
        return card

    @admin.display(description="article", ordering="article__title")
    def link(self, card: Card) -> str:
        address = reverse("admin:reader_card_change", args=[f"{card.user_id}-{card.article_id}"])
        return format_html('<a href="{}">{}</a>', address, card.article)

    @admin.display(description="score", ordering="score")
    def total(self, card: Card) -> str:
        return f"{card.score:.3f}"

    def because(self, card: Card) -> str:
        return headline(card)

    @admin.display(description="why")
    def terms(self, card: Card) -> str:
        chosen = reasons(card) if card.why["listwise"] else []  # a card that is off the shelf has none
        shares = {reason["key"]: f"{reason['importance']:.0%}" for reason in chosen}
        rows = (
            (
                f"{term['value']:+.3f}",
                term["label"],
                term["key"],
                term["rank_without"],
                shares.get(term["key"], ""),
            )
            for term in card.why["terms"]
        )
        return _table(("Value", "Term", "Key", "Rank without", "Listwise importance"), rows)


def _table(head: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> str:
    return format_html(
        "<table><tr>{}</tr>{}</table>",
        format_html_join("", "<th>{}</th>", zip(head)),
        format_html_join("", "<tr>" + "<td>{}</td>" * len(head) + "</tr>", rows),
    )
