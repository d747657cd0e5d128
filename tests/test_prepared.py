import pytest

from reader.models import User
from reader.models.articles import Epoch
from reader.models.prepared import Prepared


def people(ids, name, *, staff):
    """With constants, a literal per cent sign, and an argument that is used twice."""
    found = User.objects.filter(pk__in=ids, is_staff=staff).exclude(username=name).exclude(email=name)
    return found.annotate(joined=Epoch("date_joined")).order_by("pk")


@pytest.mark.parametrize("count", [0, 1, 4])
def test_a_prepared_query_answers_as_its_queryset_does(db, count):
    names = ["ada", "100%s", "o'brien", "%"]
    ids = [User.objects.create_user(name, is_staff=name == "%").pk for name in names][:count]
    prepared = Prepared(people)
    for name in names:
        for staff in False, True:
            expected = [(each.pk, each.date_joined, each.joined) for each in people(ids, name, staff=staff)]
            assert [
                (each.pk, each.date_joined, each.joined) for each in prepared(ids, name, staff=staff)
            ] == expected
    assert len(prepared(ids, "nobody", staff=False)) == min(count, 3)
