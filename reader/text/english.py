"""English nouns in the singular. The dictionary is used sparingly, as it turns "building" into "build"."""

from reader.text.lexicon import dictionary, stop_words, wordlist

CONTRACTIONS = ("n't", "'ll", "'re", "'ve", "'d", "'m")
NOT_NOUNS = ("ly", "less", "ful", "ous", "ed")
PLURALS = ("s", "men", "children", "mice", "geese", "teeth")
ENDINGS = (*CONTRACTIONS, *NOT_NOUNS, *PLURALS, "ing", "est")
COUNTABLE = ("antibiotics", "clinics", "comics", "critics", "epidemics", "fabrics", "pandemics", "plastics")


def noun(word: str, named: bool) -> str | None:
    lower = word.lower()
    if not lower.endswith(ENDINGS) or lower in wordlist("subjects"):
        return word
    if lower.endswith(CONTRACTIONS) or not stop_words("en").isdisjoint(_stems(lower)):
        return None
    if named or len(word) < 4 or lower.endswith(("eed", "ing")):
        return word
    if lower.endswith(NOT_NOUNS):
        return word if word != lower and dictionary("en").get(word) == word else None  # "Emily"
    if lower.endswith(("ss", "ics")) and lower not in COUNTABLE:  # "chess", "politics"
        return word
    lemma = dictionary("en").get(lower, lower)
    if lemma.lower() == lower:
        return word
    return None if lower.endswith("est") else lemma  # "loudest", but not "forest"


def _stems(word: str) -> tuple[str, ...]:
    """What the word may be a form of."""
    if word.endswith("ing"):
        return word[:-3], word[:-3] + "e", word[:-4] if word[-4:-3] == word[-5:-4] else ""
    if word.endswith(("xes", "shes", "ches", "sses")):
        return (word[:-2],)
    return (word[:-1],) if word.endswith("s") and len(word) > 4 else ()
