from hypothesis import given, settings
from hypothesis import strategies as st

from rig.feed_promises import FRAGMENTS, SEEDS, check

EDIT = st.tuples(st.integers(0, 1000), st.integers(0, 8), st.sampled_from(FRAGMENTS) | st.binary(max_size=4))


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.sampled_from(SEEDS), st.lists(EDIT, max_size=6))
def test_a_damaged_feed_gives_clean_entries_or_a_refusal(body, edits):
    for place, cut, fragment in edits:
        place %= len(body)
        body = body[:place] + fragment + body[place + cut :]
    check(body)
