import pytest

from reader.text.forms import forms

SAME = """ad/ads llm/llms gpu/gpus bus/buses woman/women try/trying copies/copying hero/heroes virus/viruses
movie/movies hope/hoping stop/stopped use/using box/boxes"""
APART = """final/finale finals/finales premier/premiere suit/suites local/locale main/maine
official/officially new/news hope/hopping io/ios universe/university cas/cases"""


@pytest.mark.parametrize("pair", SAME.split() + APART.split())
def test_english_words_are_forms_of_each_other_only_by_inflection(pair):
    one, other = pair.split("/")
    assert (one in forms(other, "en")) == (other in forms(one, "en")) == (pair in SAME.split())
