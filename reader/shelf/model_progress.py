"""How the similarity model's work stands, in a sentence."""

from django.utils import timezone

from reader.models import User
from reader.shelf.build import Edition
from reader.shelf.likeness import count_embedded
from reader.similarity.model import chosen
from reader.similarity.vectors import current


def describe(user: User) -> str:
    if not (name := chosen()):
        return "Finding similar articles is off, because WHYSHELF_SIMILARITY_MODEL is set to off."
    encoder = current()
    if encoder and encoder.error:
        return f"The similarity model is unavailable and will be tried again: {encoder.error}"
    if not encoder or not encoder.digest:
        if encoder and encoder.due_at > timezone.now():
            return f"The similarity model, {name}, is downloading."
        return f"The similarity model, {name}, will be downloaded in the background once there are articles."
    corpus = Edition(user).state.corpus  # already in memory, where counting rows would take a page's time
    if (read := count_embedded(corpus)) < (total := corpus.followed.sum()):
        return f"The similarity model has read {read:,} of your {total:,} articles so far."
    return f"The similarity model, {name}, is ready and has read all your articles."
