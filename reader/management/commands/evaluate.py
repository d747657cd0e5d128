from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from django.core.management.base import CommandParser

from reader.errors import Refusal
from reader.evaluation.logs import LoggedArticle, read_log
from reader.evaluation.replay import Counting, Replay, subjects_of
from reader.evaluation.report import report
from reader.management import base
from reader.similarity import model

PROGRESS_EVERY = 2000


class Command(base.Command):
    help = "Measure the ranking on a reading log. docs/ranking.md gives the format."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="holds the log's two files")
        parser.add_argument(
            "--scores",
            metavar="FILE",
            type=Path,
            help="write each case's scores, before variety, as a JSON line",
        )

    def handle(self, *args: Any, folder: Path, scores: Path | None, **options: Any) -> None:
        log = read_log(folder)
        if scores:
            scores.touch()  # fail now, rather than after minutes of work
        name = model.chosen()
        replay = self._with_model(name, log.articles) if name else Replay(log.articles)
        taste, with_variety = zip(*map(replay, log.cases), strict=True)
        if scores:
            scores.write_bytes(b"".join(msgspec.json.encode(case.tolist()) + b"\n" for case in taste))
        rankings = {
            "Whyshelf": taste,
            "Whyshelf with variety": with_variety,
            "Counts, as in the lesson": list(map(Counting(log.articles), log.cases)),
            "Random order": [np.zeros(len(case.candidates)) for case in log.cases],  # ties count as shuffled
        }
        self.stdout.write(f"Similarity model: {name or 'off'}.")
        self.stdout.write("\n".join(report(log, rankings)))
        self.stdout.write("A log measures taste, so Whyshelf's own row and --scores leave out the terms that")
        self.stdout.write("depend on the rest of the list: variety and “something different”.")

    def _with_model(self, name: str, logged: list[LoggedArticle]) -> Replay:
        self.note(f"Loading {name}…")
        try:
            loaded = model.load(name)
        except Refusal as refusal:
            raise Refusal(f"{refusal} Set WHYSHELF_SIMILARITY_MODEL=off to do without it.") from refusal
        vectors = np.zeros((len(logged), loaded.width), np.int8)
        for row, article in enumerate(logged):
            if row % PROGRESS_EVERY == 0:
                self.note(f"Read {row:,} of {len(logged):,} articles")
            vectors[row] = loaded.embed(article.title, article.summary)
        return Replay(logged, vectors, subjects_of(loaded, logged, vectors))
