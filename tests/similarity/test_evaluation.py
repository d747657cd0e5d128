import gzip
import json

import pytest
from django.core.management import CommandError, call_command

from reader.models import Article


@pytest.fixture
def log(ids, tmp_path):
    cases = [
        {
            "user": subject,
            "history": [{"article": article, "event": "read"} for article in own[:3]],
            "candidates": [article for each in ids.values() for article in each[3:]],
            "clicked": own[3:],
        }
        for subject, own in ids.items()
    ]
    for name, records in {"articles": Article.objects.values("id", "title"), "cases": cases}.items():
        (tmp_path / f"{name}.jsonl.gz").write_bytes(
            gzip.compress("\n".join(map(json.dumps, records)).encode())
        )
    return tmp_path


def test_evaluate_uses_the_model_unless_it_is_off(on, log, settings, capsys):
    def auc():
        call_command("evaluate", log)
        return float(capsys.readouterr().out.partition("\nWhyshelf  ")[2].split()[0])

    assert auc() > 95
    settings.SIMILARITY_MODEL = "off"
    assert auc() == 50


def test_evaluate_says_how_to_do_without_a_missing_model(log, settings):
    settings.SIMILARITY_MODEL = str(log / "missing")
    with pytest.raises(CommandError, match=r"There is no folder .* WHYSHELF_SIMILARITY_MODEL=off"):
        call_command("evaluate", log)
