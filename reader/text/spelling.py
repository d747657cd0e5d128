"""Ways of writing in which spaces or capitals do not show what they usually show."""

import re

# Thai, Lao, Khmer, kana and Han put no spaces between words.
UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff]+")


def title_case(text: str) -> bool:
    """Whether Every Longer Word Has a Capital, so that capitals mark no names."""
    return not any(len(chunk) > 4 and chunk.islower() for chunk in text.split())
