from reader.articles import tags
from reader.ranking.teaching import teach
from tests.reading import article


def test_a_rule_follows_its_tag_to_a_new_name(user, feeds):
    tags.add(user, [article("The violin of alder2")], "Music")
    teach(user, "query:tag:music OR tag:musical", "more")
    tags.rename(user, "music", "To Hear")
    assert user.adjustments.get().key == 'query:tag:"to hear" OR tag:musical'


def test_a_query_follows_a_tag_whose_name_has_quotation_marks(user, feeds):
    tags.add(user, [article("The violin of alder2")], 'say "hi"')
    user.searches.create(query='tag:"say hi"')
    tags.rename(user, 'say "hi"', "Greetings")
    assert user.searches.get().query == 'tag:"greetings"'
