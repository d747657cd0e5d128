"""English nouns in the singular. Only plurals need the dictionary, which would turn "building" into "build"."""

from reader.text.lexicon import dictionary, stop_words, wordlist

CONTRACTIONS = ("n't", "'ll", "'re", "'ve", "'d", "'m")
NOT_NOUNS = ("ly", "less", "ful", "ous", "ed")
PLURALS = ("s", "men", "children", "mice", "geese", "teeth")


def noun(word: str, named: bool) -> str | None:
    lower = word.lower()
    if not lower.endswith((*CONTRACTIONS, *NOT_NOUNS, *PLURALS, "ing")) or lower in wordlist("subjects"):
        return word
    if lower.endswith(CONTRACTIONS) or not stop_words("en").isdisjoint(_stems(lower)):
        return None
    if named or len(word) < 4 or lower.endswith(("ss", "ics", "eed", "ing")):
        return word
    if lower.endswith(NOT_NOUNS):
        return None
    singular = dictionary("en").get(lower, lower)
    return word if singular.lower() == lower else singular


def _stems(word: str) -> tuple[str, ...]:
    """What the word may be a form of."""
    if word.endswith("ing"):
        return word[:-3], word[:-3] + "e", word[:-4] if word[-4:-3] == word[-5:-4] else ""
    if word.endswith(("xes", "shes", "ches", "sses")):
        return (word[:-2],)
    return (word[:-1],) if word.endswith("s") and len(word) > 4 else ()
