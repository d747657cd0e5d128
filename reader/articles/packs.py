"""A reader's corpus, events and queries' answers, stored as arrays so that a new process need not parse them.

A pack carries the revisions that it was loaded at, so however old it is, `query.load` catches up from it as
from a process that was idle. It is in the database, so a backup, a restore or a crash keeps the two together.
"""

import json
from collections.abc import Set
from importlib.metadata import version
from io import BytesIO
from typing import Any

import numpy as np
import regex
from django.db.migrations.recorder import MigrationRecorder

from explain.scoring.features import SLOTS, Vocabulary, looked_up
from reader.articles.corpus import ROW, Corpus, Extent, Question
from reader.articles.index import Sought
from reader.articles.query import CODES, EVENT, EventLog, Holdings
from reader.articles.texts import Bylines
from reader.models import User
from reader.models.packs import Pack
from reader.models.writing import unless_busy

FORMAT = f"{version('whyshelf')} columns of {ROW} {SLOTS} {EVENT} {CODES}"  # a pack in any other is not read
ROWS, QUESTIONS = 1000, 10  # fewer than these are quickly loaded or asked again


class Packer:
    """Knows what was in the pack that this process last read or wrote for one reader."""

    def __init__(self) -> None:
        self._format = FORMAT
        self._note(0, set(), set(), EventLog())

    def unpack(self, user: User) -> tuple[Corpus, EventLog]:
        """Both are empty if there is no pack."""
        # A migration may rewrite articles, and a database that a dump was loaded into gives out the ids of
        # deleted rows again. This is read once, as what is loaded now is packed later.
        migrated = MigrationRecorder.Migration.objects.latest("pk").applied
        self._format = f"{FORMAT} {migrated}"
        if not (stored := Pack.objects.filter(user=user, format=self._format).values_list("arrays").first()):
            self._passed_over = Pack.objects.filter(user=user).exists()
            return Corpus(user), EventLog()
        corpus, log = _unpacked(user, stored[0])
        self._note(corpus.generation, corpus.extents.keys(), set(corpus.answers), log)
        return corpus, log

    def pack(self, holdings: Holdings) -> None:
        """If much has changed, or a feed has gone: its words must not stay behind."""
        corpus, log, questions = holdings.corpus, holdings.log, set(holdings.corpus.answers)
        loaded = np.count_nonzero(corpus.articles["generation"] > self._generation)
        if (
            loaded + abs(len(log.rows) - self._events) < ROWS
            and len(questions - self._questions) < QUESTIONS
            and self._feeds <= corpus.extents.keys()
            and not self._passed_over  # nothing tells which feeds that one has
        ):
            return
        pack = Pack(user=holdings.user, format=self._format, arrays=_packed(corpus, log))

        def write() -> None:
            # The lock makes two processes take turns, and the account may have been deleted.
            if User.objects.select_for_update(no_key=True).filter(pk=pack.pk).exists():
                pack.save()
                self._note(corpus.generation, corpus.extents.keys(), questions, log)

        unless_busy(write)

    def _note(self, generation: int, feeds: Set[int], questions: Set[Question], log: EventLog) -> None:
        self._generation, self._feeds, self._questions = generation, feeds, questions
        self._events, self._passed_over = len(log.rows), False


def _packed(corpus: Corpus, log: EventLog) -> bytes:
    """Features and bylines that no article has any more are left out, and the others renumbered."""
    used, articles = corpus.counts > 0, corpus.articles.copy()
    used[0] = True
    bylines, renumbered = np.unique(articles["byline"], return_inverse=True)
    articles["byline"] = renumbered.astype(ROW["byline"])
    names, all_bylines = corpus.vocabulary.names, list(corpus.bylines)
    # Other threads go on answering, perhaps for a later corpus.
    answers = [
        (question, generation, ids)
        for question, (generation, ids) in corpus.answers.copy().items()
        if generation <= corpus.generation and question not in corpus.too_slow
    ]
    rest = {
        "generation": corpus.generation,
        "version": log.version,
        "extents": list(corpus.extents.items()),
        "unfollowed": list(corpus.unfollowed.items()),
        "names": [names[feature] for feature in np.flatnonzero(used).tolist()],
        "bylines": [all_bylines[byline] for byline in bylines.tolist()],
        "answers": [(_written(question), generation, len(ids)) for question, generation, ids in answers],
    }
    columns: dict[str, Any] = {f"articles {name}": column for name, column in articles.items()}
    np.savez(
        file := BytesIO(),
        **columns,
        table=looked_up(used.cumsum(dtype=np.int32) - 1, corpus.table),
        namespaces=corpus.vocabulary.namespaces()[: corpus.features][used],
        events=log.rows,
        found=np.concatenate([corpus.ids[:0], *(ids for *_, ids in answers)]),
        rest=np.frombuffer(json.dumps(rest).encode(), np.uint8),
    )
    return file.getvalue()


def _unpacked(user: User, stored: bytes | memoryview) -> tuple[Corpus, EventLog]:
    with np.load(BytesIO(stored), allow_pickle=False) as arrays:
        rest = json.loads(arrays["rest"].tobytes())
        found = np.split(arrays["found"], np.cumsum([size for *_, size in rest["answers"]], dtype=int))
        corpus = Corpus(
            user,
            Vocabulary.of(rest["names"], arrays["namespaces"]),
            {name: arrays[f"articles {name}"] for name in ROW.names or ()},
            arrays["table"],
            extents={feed: Extent(*extent) for feed, extent in rest["extents"]},
            unfollowed=dict(rest["unfollowed"]),
            generation=rest["generation"],
            features=len(rest["names"]),
            bylines=Bylines(rest["bylines"]),
            answers={
                _read(question): (generation, ids)
                for (question, generation, _), ids in zip(rest["answers"], found, strict=False)
            },
        )
        return corpus, EventLog(arrays["events"], rest["version"])


def _written(question: Question) -> object:
    return question if isinstance(question, tuple) else {"pattern": question.pattern}


def _read(written: Any) -> Question:
    if isinstance(written, dict):
        return regex.compile(written["pattern"], regex.IGNORECASE)
    return tuple(Sought(tuple(spellings), in_title) for spellings, in_title in written)
