import json
from typing import Any

from django.core.management.base import CommandParser

from reader.articles.previews import previews_of
from reader.errors import Refusal
from reader.management.base import UserCommand, printable
from reader.models import User
from reader.ranking.card_text import headline
from reader.ranking.shelf import top_cards


class Command(UserCommand):
    help = "Print the ranked shelf with its reasons."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="every card with its whole `why`")
        parser.add_argument("--limit", type=int, default=25, metavar="N")

    def run(self, user: User, options: dict[str, Any]) -> None:
        if options["limit"] < 1:
            raise Refusal("--limit must be 1 or more.")
        cards = top_cards(user, min(options["limit"], 2**30))
        shown = list(zip(cards, previews_of(user, [card.article_id for card in cards]), strict=True))
        if options["json"]:
            records = [
                {"id": preview.id, "rank": card.rank, "title": preview.title, "link": preview.link}
                | {
                    "subject": _subject(preview.subject),
                    "score": card.score,
                    "why": card.why,
                    "others": card.others,
                }
                for card, preview in shown
            ]
            self.stdout.write(json.dumps(records))
            return
        for card, preview in shown:
            terms = "  ".join(f"{term['key']} {term['value']:+.2f}" for term in card.why["terms"])
            self.stdout.write(printable(f"{card.rank:>3}. {preview.title}  [{preview.id}]"))
            for line in filter(None, (preview.link, headline(card), f"{card.score:.2f} = {terms}")):
                self.stdout.write(printable(f"     {line}"))
        if not shown:
            self.note("The shelf is empty. Add a feed with `whyshelf add_feed URL`.")


def _subject(name: str) -> dict[str, str] | None:
    return {"key": f"subject:{name.lower()}", "name": name} if name else None
