"""The form in which plate texts are compared."""

import re
import unicodedata

# White space, dots, and hyphens in each of their Unicode spellings.
_SEPARATORS = re.compile("[\\s.\\-\u00b7\u2010-\u2015\u2022\u2212]")
_LOOKALIKES = str.maketrans("OI", "01")


def normalise(text: str) -> str:
    return _SEPARATORS.sub("", unicodedata.normalize("NFC", text).upper())


def fold(text: str) -> str:
    """Treat O as 0 and I as 1 in a normalised text."""
    return text.translate(_LOOKALIKES)
