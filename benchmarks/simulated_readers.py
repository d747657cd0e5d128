"""What reading logs cannot show: the effect of a few saves, dislikes, event weights and changing interests.

    python benchmarks/simulated_readers.py LOG_FOLDER

Only the log's articles are used. An article's category, or else its source, is taken as its subject and
hidden from the scorer, and articles are dealt at random into feeds, so only their words can tell. Each
figure is the share of the front page that is on one subject, with freshness and variety at work.
Set WHYSHELF_SIMILARITY_MODEL to compare models, or to `off`.
"""

import argparse
import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from explain.scoring.learning import History
from explain.scoring.variety import FRONT_PAGE, best_first
from reader.errors import Refusal
from reader.evaluation.logs import Case, LoggedArticle, read_log
from reader.evaluation.replay import Replay, subjects_of
from reader.kinds import WEIGHTS
from reader.similarity import model

SUBJECTS, EACH, UNREAD_EACH, FEEDS = 8, 400, 60, 20
OLDEST_UNREAD_HOURS = 72
READERS = 56

Habit = tuple[str, str, int, float, float]  # subject, event, how many, from and until how many days ago
A, B = "A", "B"


def reading(subject: str, count: int, since: float = 30, until: float = 0) -> Habit:
    return subject, "read", count, since, until


def just(event: str, count: int, subject: str) -> Habit:
    return subject, event, count, 0, 0


SCENARIOS: dict[str, list[Habit]] = {
    "No history": [],
    **{f"Saves {n} on A": [just("saved", n, A)] for n in (1, 3, 10)},
    "Reads 100 on B": [reading(B, 100)],
    **{f"... then saves {n} on A": [reading(B, 100), just("saved", n, A)] for n in (3, 10)},
    "Reads 30 on each": [reading(A, 30), reading(B, 30)],
    **{
        f"... then dislikes {n} on A": [reading(A, 30), reading(B, 30), just("disliked", n, A)]
        for n in (1, 3, 10)
    },
    **{f"Only dislikes {n} on A": [just("disliked", n, A)] for n in (3, 10)},
    "Saves 5 on A, reads 5 on B": [just("saved", 5, A), just("read", 5, B)],
    "Saves 5 on A, reads 20 on B": [just("saved", 5, A), just("read", 20, B)],
    **{
        f"B daily for 300 days, then A for {days}": [
            reading(B, 300, 300 + days, days),
            reading(A, days, days),
        ]
        for days in (7, 30, 90)
    },
}


def articles_by_subject(folder: Path) -> list[list[LoggedArticle]]:
    subjects = defaultdict(list)
    for entry in read_log(folder).articles:
        subjects[entry.category or entry.source].append(entry)
    subjects.pop("", None)
    largest = sorted(subjects.values(), key=len, reverse=True)[:SUBJECTS]
    if len(largest) < SUBJECTS or len(largest[-1]) < EACH:
        raise Refusal(f"The log needs {SUBJECTS} categories or sources with {EACH} articles each.")
    return [entries[:EACH] for entries in largest]


def shelf_of(subjects: list[list[LoggedArticle]]) -> Replay:
    """Row `r` is on subject `r // EACH`."""
    random = np.random.default_rng(0)
    entries = [
        replace(entry, category="", outlet="", author="", source=str(random.integers(FEEDS)))
        for entries in subjects
        for entry in entries
    ]
    if not (name := model.chosen()):
        return Replay(entries)
    vectors = np.array([model.load(name).embed(entry.title, entry.summary) for entry in entries])
    return Replay(entries, vectors, subjects_of(model.load(name), entries, vectors))


def shares(replay: Replay, habits: list[Habit], reader: int) -> list[float]:
    """The front page's shares of A and B. Readers take every pair of subjects in turn."""
    random = np.random.default_rng(reader)
    first = reader % SUBJECTS
    subjects = {A: first, B: (first + 1 + reader // SUBJECTS) % SUBJECTS}
    rows = random.permuted(np.arange(SUBJECTS * EACH).reshape(SUBJECTS, EACH), axis=1)
    unread = rows[:, :UNREAD_EACH].ravel()
    hours = random.uniform(0, OLDEST_UNREAD_HOURS, len(unread))
    unmet = {name: iter(rows[subject, UNREAD_EACH:]) for name, subject in subjects.items()}
    events = [
        (next(unmet[subject]), WEIGHTS[event], days)
        for subject, event, count, since, until in habits
        for days in np.linspace(since, until, count)
    ]
    met, weights, days = np.array(sorted(events, key=lambda event: -event[2])).reshape(-1, 3).T
    scores = replay(Case(History(met.astype(int), weights, days), unread, hours)).with_variety
    page = unread[best_first(scores, np.arange(len(unread)))[:FRONT_PAGE]]
    return [np.mean(page // EACH == subject) for subject in subjects.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("log", type=Path)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reader.settings")
    try:
        replay = shelf_of(articles_by_subject(parser.parse_args().log))
    except Refusal as refusal:
        parser.exit(1, f"{refusal}\n")
    print(f"| Reader (model: {model.chosen() or 'off'}) | A | B |\n|---|---|---|")
    for name, habits in SCENARIOS.items():
        a, b = np.mean([shares(replay, habits, reader) for reader in range(READERS)], axis=0)
        print(f"| {name} | {a:.0%} | {b:.0%} |")


if __name__ == "__main__":
    main()
