"""The type of a wrong reading, after Paper K's section 4.6.2. Every text is normalised."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

from rapidfuzz.distance import Hamming, Levenshtein

from lprbench.analysis.error_schema import ERROR_TYPES, Confusion, ErrorType, TypeCounts

Pair = tuple[str, str]
"""What the label says, and what was read."""

_HANGUL = re.compile("[가-힣]")
_LEAD = re.compile("[가-힣\u4e00-\u9fff]*")
# One leading syllable is more likely a plate that lost its first digits than a Korean region.
_REGION = re.compile("[가-힣]{2}|[\u4e00-\u9fff]")
# In these, which character stands for which would be a guess, or the label is the one at fault.
_UNALIGNABLE = ("collapse", "blank", "label")


def error_type(truth: str, text: str) -> ErrorType:
    """Of a reading that is not its label. The first rule that fits decides."""
    if not text:
        return "blank"
    if _is_prefix_error(truth, text):
        return "prefix"
    if _has_collapsed(truth, text):
        return "collapse"
    kinds = {_edit_type(*pair) for pair in align(truth, text) if pair[0] != pair[1]}
    if "length" in kinds:
        return "length"
    return kinds.pop() if len(kinds) == 1 else "mixed"


def align(truth: str, text: str) -> list[Pair]:
    """Character against character, with the fewest edits. A gap is an empty text."""
    # Where it costs no more, two replacements are likelier than a loss and a gain.
    if len(truth) == len(text) and Hamming.distance(truth, text) == Levenshtein.distance(
        truth, text
    ):
        return list(zip(truth, text, strict=True))
    pairs: list[Pair] = []
    for block in Levenshtein.opcodes(truth, text):
        own, read = truth[block.src_start : block.src_end], text[block.dest_start : block.dest_end]
        pairs += zip_longest(own, read, fillvalue="")
    return pairs


def tally(
    readings: Iterable[tuple[str, str, str | None]], missed: int
) -> tuple[TypeCounts, Counter[Pair]]:
    """From each plate's label, its reading and, if its label is suspected, the likelier text."""
    types = dict.fromkeys(ERROR_TYPES, 0)
    confused: Counter[Pair] = Counter()
    plates = Counter(readings)
    for (truth, text, likelier), count in plates.items():
        if text != truth:
            kind = "label" if text == likelier else error_type(truth, text)
            types[kind] += count
            for pair in () if kind in _UNALIGNABLE else align(truth, text):
                if pair[0] != pair[1]:
                    confused[pair] += count
    counts = TypeCounts(n=plates.total(), missed=missed, wrong=sum(types.values()), types=types)
    return counts, confused


def ranked(confused: Counter[Pair]) -> list[Confusion]:
    order = sorted(confused, key=lambda pair: (-confused[pair], pair))
    return [Confusion(truth=truth, read=read, count=confused[truth, read]) for truth, read in order]


def _is_prefix_error(truth: str, text: str) -> bool:
    own_rest, read_rest = _LEAD.sub("", truth, count=1), _LEAD.sub("", text, count=1)
    return (
        bool(_REGION.match(truth) or _REGION.match(text))
        and truth.removesuffix(own_rest) != text.removesuffix(read_rest)
        and not _has_collapsed(own_rest, read_rest)
    )


def _has_collapsed(truth: str, text: str) -> bool:
    return Levenshtein.distance(truth, text) >= max(2, len(truth) / 2)


def _edit_type(own: str, read: str) -> ErrorType:
    if not own or not read:
        return "length"
    if _HANGUL.search(own + read):
        return "hangul"
    # Paper K counts 1 against I among its digit confusions.
    return "digit" if own.isdigit() or read.isdigit() else "letter"
