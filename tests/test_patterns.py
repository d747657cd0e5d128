import ast
import re
from pathlib import Path

PIECE = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])+\]|\(\?>|\(|\)(?:(?:[*+?]|\{[\d,]+\})\+)?")


def unsafe_groups(pattern):
    opened = []
    for piece in PIECE.finditer(pattern):
        if piece[0].startswith("("):
            opened.append(piece)
        elif piece[0].startswith(")") and opened:
            start = opened.pop()
            if piece[0] != ")" and start[0] != "(?>" and start.end() < piece.start():
                yield pattern[start.start() : piece.end()]


def test_a_group_that_is_repeated_possessively_is_atomic():
    """On Debian 12's Python 3.11.2, `(?:ab)*+` may keep half of a repetition. `(?>ab)*+` cannot."""
    assert list(unsafe_groups(r"(?:a[)]\))*+(?>b)++(c)*")) == [r"(?:a[)]\))*+"]
    found = [
        (path.name, node.lineno, group)
        for path in (Path(__file__).parents[1] / "reader").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(text := node.value, str | bytes)
        for group in unsafe_groups(text if isinstance(text, str) else text.decode("latin-1"))
    ]
    assert not found
