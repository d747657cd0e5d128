from reader.ingest.addresses import save_address
from reader.ingest.fulltext import fetch_due_texts
from reader.similarity import model
from reader.similarity.pending import embed_some
from tests.reading import article, follow, shelf, terms
from tests.similarity.conftest import TITLES
from tests.web.test_saved import PAGE


def test_a_saved_address_teaches_its_subject_and_what_it_is_like(user, site, settings, sentence_model):
    settings.SIMILARITY_MODEL = model.DEFAULT
    follow(user, "north", [title for titles in TITLES.values() for title in titles])
    pk = save_address(user, site.publish("/1", PAGE, "text/html"))
    embed_some(), shelf(user)  # while it has only its address
    fetch_due_texts(), embed_some()
    found = terms(shelf(user)[article("Comet will pass the Sun in March")])
    assert found["subject:space"]["value"] > 0 and found[f"similar:{pk}"]["value"] > 0
