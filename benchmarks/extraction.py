"""How much of each page's article the full-text extractor keeps.

FOLDER holds a folder for each page, with its `source.html` and the `expected.html` of its article, as
`test/test-pages` in mozilla/readability does.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from statistics import mean

import lxml.html

from reader.errors import Refusal
from reader.parse.extract import extract

URL = "http://fakehost/test/page.html"  # which the expected files' addresses were resolved against
SMALLEST = 20_000  # bytes; smaller pages are made-up cases
TARGETS = {"text F1": 0.96, "pictures": 0.9, "inline code": 0.9, "captions": 0.8}


def parts(html: str) -> dict[str, Counter[str]]:
    """Words, and each picture, code span and caption by its file's name or its text."""
    root = lxml.html.document_fromstring(f"<body>{html}</body>")

    def texts(path: str) -> Counter[str]:
        return Counter(filter(None, ("".join(each.text_content().split()) for each in root.xpath(path))))

    files = (source.partition("?")[0] for source in root.xpath("//img/@src") if source.startswith("http"))
    return {
        "words": Counter(re.findall(r"\w+", " ".join(root.itertext()).lower())),
        "pictures": Counter({file.rpartition("/")[2] for file in files}),
        "inline code": texts("//code[not(ancestor::pre)]"),
        "captions": texts("//figcaption"),
    }


def measure(folder: Path, verbose: bool) -> dict[str, float]:
    scores, kept, wanted = [], Counter[str](), Counter[str]()
    for source in sorted(folder.glob("*/source.html")):
        if source.stat().st_size <= SMALLEST:
            continue
        try:
            found = parts(extract(source.read_bytes(), "text/html; charset=utf-8", URL))
        except Refusal:
            found = parts("")
        expected = parts(source.with_name("expected.html").read_text())
        shared = {name: (found[name] & expected[name]).total() for name in expected}
        scores.append(2 * shared["words"] / (found["words"].total() + expected["words"].total()))
        kept.update(shared)
        wanted.update({name: each.total() for name, each in expected.items()})
        if verbose:
            counts = (
                f"{name} {shared[name]}/{expected[name].total()} of {found[name].total()}" for name in shared
            )
            print(f"{scores[-1]:.3f} {source.parent.name}:", ", ".join(counts))
    if not scores:
        raise SystemExit(f"{folder} has no folder with a source.html of over {SMALLEST:,} bytes.")
    print(
        f"{len(scores)} pages; kept", ", ".join(f"{kept[name]} of {wanted[name]} {name}" for name in wanted)
    )
    return {"text F1": mean(scores)} | {name: kept[name] / wanted[name] for name in TARGETS if wanted[name]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="print a line for each page")
    options = parser.parse_args()
    results = measure(options.folder, options.verbose)
    for name, result in results.items():
        print(f"{name}: {result:.3f} (target {TARGETS[name]})")
    raise SystemExit(any(result < TARGETS[name] for name, result in results.items()))
