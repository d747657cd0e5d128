from django.contrib import admin
from django.utils.html import format_html, format_html_join

from reader.admin.base import Viewer
from reader.models import Adjustment, Card, Event, Weight
from reader.shelf.sentences import headline, reasons


@admin.register(Event)
class EventAdmin(Viewer):
    list_display = ["at", "user", "kind", "article", "teaches", "rank"]
    list_filter = ["kind", "teaches", "user"]
    list_select_related = ["user", "article"]
    search_fields = ["article__title"]


@admin.register(Weight)
class WeightAdmin(Viewer):
    list_display = ["key", "weight", "label", "user"]
    list_filter = ["user"]
    list_select_related = ["user"]
    search_fields = ["key", "label"]
    ordering = ["-value"]

    @admin.display(ordering="value")
    def weight(self, weight: Weight) -> str:
        return f"{weight.value:+.3f}"


@admin.register(Adjustment)
class AdjustmentAdmin(Viewer):
    list_display = ["key", "value", "user"]
    list_filter = ["user"]
    list_select_related = ["user"]
    search_fields = ["key"]


@admin.register(Card)
class CardAdmin(Viewer):
    list_display = ["rank", "article", "total", "because", "user"]
    list_display_links = ["article"]
    fields = ["user", "article", "rank", "score", "because", "terms"]
    list_filter = ["user"]
    list_select_related = ["user", "article"]
    search_fields = ["article__title"]
    ordering = ["user", "rank"]

    @admin.display(description="score", ordering="score")
    def total(self, card: Card) -> str:
        return f"{card.score:.3f}"

    def because(self, card: Card) -> str:
        return headline(card)

    @admin.display(description="why")
    def terms(self, card: Card) -> str:
        shares = {reason["key"]: f"{reason['importance']:.0%}" for reason in reasons(card)}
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
        head = ("Value", "Term", "Key", "Rank without", "Listwise importance")
        return format_html(
            "<table><tr>{}</tr>{}</table>",
            format_html_join("", "<th>{}</th>", zip(head)),
            format_html_join("", "<tr>" + "<td>{}</td>" * len(head) + "</tr>", rows),
        )
