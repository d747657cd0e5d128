"""None of these tests may touch the database: the command needs none."""

import gzip
import json

import pytest
from django.core.management import CommandError, call_command

ARTICLES = [
    {"id": "a", "title": "The telescope on the hill", "outlet": "sky.example"},
    {"id": "b", "title": "Telescope for sale", "outlet": None},
    {"id": "c", "title": "On the harbour", "source": "news", "published": "2020-01-01T00:00:00Z"},
    {"id": "d", "title": "", "summary": None},
]
CASE = {
    "user": "u",
    "at": "2020-01-31T00:00:00",
    "history": [{"article": "a", "event": "saved"}],
    "candidates": ["c", "b", "d"],
    "clicked": ["b"],
}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def evaluate(tmp_path, capsys):
    def evaluate(cases, articles=ARTICLES):
        for name, content in {"articles": articles, "cases": cases}.items():
            text = lines(content) if isinstance(content, list) else content
            packed = gzip.compress(text.encode()) if isinstance(text, str) else text
            (tmp_path / f"{name}.jsonl.gz").write_bytes(packed)
        call_command("evaluate", tmp_path, "--scores", tmp_path / "scores")
        scores = [json.loads(line) for line in (tmp_path / "scores").read_text().splitlines()]
        return " ".join(capsys.readouterr().out.split()), scores

    return evaluate


def test_the_product_is_measured_beside_the_baselines(evaluate):
    report, [[harbour, telescope, empty]] = evaluate([CASE])
    assert telescope > empty > harbour
    assert "Whyshelf 100.0 (100.0-100.0) 100.0" in report
    assert "Whyshelf with variety 100.0" in report
    assert "as in the lesson 50.0 (50.0-50.0) 50.0" in report  # it falls for "on the"
    assert "Random order 50.0 (50.0-50.0) 61.1" in report


def test_scores_depend_on_the_history_and_not_on_clicks_other_cases_or_order(evaluate):
    _, [scores] = evaluate([CASE])
    other = CASE | {"history": [{"article": "c", "event": "liked"}]}
    report, both = evaluate([other, CASE | {"candidates": ["d", "b", "c"], "clicked": []}])
    assert both[1] == scores[::-1] != both[0][::-1]
    assert "were clicked: 1." in report


def test_dislikes_and_dates_count(evaluate):
    case = CASE | {"at": "2020-01-02T01:00:00+01:00", "history": [{"article": "a", "event": "disliked"}]}
    _, [[harbour, telescope, empty]] = evaluate([case])
    assert (harbour, empty) == (0.75, 0)
    assert telescope < 0


def test_a_case_may_have_no_history_or_no_candidates(evaluate):
    _, scores = evaluate([CASE | {"history": [], "at": None}, CASE | {"candidates": [], "clicked": []}])
    assert scores == [[0, 0, 0], []]


def test_a_log_saved_on_windows_reads_the_same(evaluate):
    assert evaluate("\ufeff" + lines([CASE]).replace("\n", "\r\n\r\n")) == evaluate([CASE])


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([], "has no cases"),
        (b"plain text", "not whole, gzipped"),
        (gzip.compress(lines([CASE]).encode(), mtime=0)[:-12], "not whole, gzipped"),
        (lines([CASE]) + "{", "Line 2 of .*cases.jsonl.gz is not JSON"),
        ([{"user": "u"}], "has no “history”"),
        ([[1]], "does not have the shape"),
        ([CASE | {"history": ["a"]}], "does not have the shape"),
        ([CASE | {"candidates": "bc"}], "“candidates” is not a list"),
        ([CASE | {"candidates": ["b", "z"]}], "article z is not in articles"),
        ([CASE | {"clicked": ["a"]}], "not among the candidates"),
        ([CASE | {"history": [{"article": "a", "event": "ate"}]}], "“ate” is not one of saved"),
        ([CASE | {"at": "noon"}], "noon"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_a_bad_log_gets_one_line(evaluate, cases, message):
    with pytest.raises(CommandError, match=message):
        evaluate(cases)


def test_an_article_may_be_listed_only_once(evaluate):
    with pytest.raises(CommandError, match=r"Line 5 .* article a is listed twice"):
        evaluate([CASE], [*ARTICLES, ARTICLES[0]])


def test_a_folder_without_a_log_is_named(tmp_path):
    with pytest.raises(CommandError, match=f"There is no articles.jsonl.gz in {tmp_path}"):
        call_command("evaluate", tmp_path)
