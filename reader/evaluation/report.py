"""Rankings of a log's cases, measured against what the readers chose."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from explain.metrics import auc, estimate, ndcg, reciprocal_rank
from reader.evaluation.logs import Log

METRICS = {"AUC": auc, "MRR": reciprocal_rank, "nDCG@10": ndcg}


def report(log: Log, rankings: Mapping[str, Sequence[np.ndarray]]) -> Iterator[str]:
    """The lines of a table with a row for each ranking, which has scores for every case."""
    telling = [index for index, clicked in enumerate(log.clicked) if clicked.any() and not clicked.all()]
    readers = [log.readers[index] for index in telling]
    yield f"Cases: {len(telling):,}. Readers: {len(set(readers)):,}. Articles: {len(log.entries):,}."
    if left_out := len(log.cases) - len(telling):
        yield f"Cases left out, because all or none of their candidates were clicked: {left_out:,}."
    if not telling:
        return
    width = max(map(len, rankings)) + 2
    yield ""
    yield " " * width + "".join(f"{name:<21}" for name in METRICS).rstrip()
    for name, scores in rankings.items():
        cells = []
        for metric in METRICS.values():
            mean, low, high = estimate([100 * metric(scores[i], log.clicked[i]) for i in telling], readers)
            cells.append(f"{mean:.1f} ({low:.1f}-{high:.1f})".ljust(21))
        yield (name.ljust(width) + "".join(cells)).rstrip()
    yield ""
    yield "Figures are times 100, with 95% intervals from resampling readers."
