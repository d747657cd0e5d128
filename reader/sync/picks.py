"""Top picks: the head of the shelf, as a feed."""

from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.html import format_html

from reader.models import Card, User
from reader.models.clients import Pick
from reader.models.writing import unless_busy
from reader.ranking.card_text import headline
from reader.ranking.shelf import top_cards

# Clients file an item under one feed, so a pick needs an id of its own: its article's, plus this.
PICK = 2**40
COUNT = 20  # as many as Newsboat asks a feed for
MEMORY = timedelta(days=7)  # for which a dropped pick is still listed, as read


def renew(user: User) -> None:
    """Make the current picks the best cards."""
    cards = {card.article_id: (card.rank, _reasons(card)) for card in top_cards(user, COUNT)}
    current = {pick.article_id: pick for pick in user.picks.filter(dropped=None)}
    if cards == {article: (pick.rank, pick.reasons) for article, pick in current.items()}:
        return
    now = timezone.now()
    left = set(user.picks.exclude(dropped=None, returned=False).values_list("article", flat=True))
    picks = [
        Pick(
            user=user,
            article_id=pk,
            rank=rank,
            reasons=reasons,
            offered=current[pk].offered if pk in current else now,
            returned=pk in left,
        )
        for pk, (rank, reasons) in cards.items()
    ]
    unless_busy(lambda: _store(user, picks, now))  # or else the client gets the last ones again


def _store(user: User, picks: list[Pick], now: datetime) -> None:
    User.objects.select_for_update(no_key=True).get(pk=user.pk)  # a client's calls may overlap
    user.picks.filter(dropped__lt=now - MEMORY).delete()
    user.picks.filter(dropped=None).update(dropped=now)
    Pick.objects.bulk_create(
        picks,
        update_conflicts=True,
        unique_fields=["user", "article"],
        update_fields=["offered", "rank", "reasons", "dropped", "returned"],
    )


def _reasons(card: Card) -> str:
    return format_html("<blockquote><p>{}</p></blockquote>", headline(card))
