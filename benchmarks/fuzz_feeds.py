"""Coverage-guided fuzzing of everything between a feed's bytes and its entries.

    pip install atheris
    python -m benchmarks.fuzz_feeds -max_total_time=300 [CORPUS_FOLDER]

It stops at the first crash or broken promise, and writes the input to a `crash-...` file.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["reader", "feedparser"]):
    from rig.feed_promises import FRAGMENTS, SEEDS, check


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        seeds, words = Path(scratch, "seeds"), Path(scratch, "words")
        seeds.mkdir()
        for number, seed in enumerate(SEEDS):
            (seeds / str(number)).write_bytes(seed)
        escaped = ("".join(f"\\x{byte:02x}" for byte in fragment) for fragment in FRAGMENTS)
        words.write_text("".join(f'"{word}"\n' for word in escaped))
        atheris.Setup([sys.argv[0], f"-dict={words}", "-timeout=10", *sys.argv[1:], str(seeds)], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
