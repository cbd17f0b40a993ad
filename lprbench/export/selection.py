"""Which combinations to try, when the user has named some of their parts and left the rest."""

from collections.abc import Callable, Collection, Sequence

Pair = tuple[str, str]


def select_pairs(
    candidates: Sequence[Pair],
    named: tuple[Collection[str], Collection[str]],
    unsupported_reason: Callable[[str, str], str | None],
    left_out: Collection[str] = (),
) -> list[tuple[Pair, str | None]]:
    """Every pair that can be had, and one refused pair with its reason for each unmet request.

    `named` holds what the user chose for each of a pair's parts. So `--runtime torch --precision
    fp16` shows why it cannot be done, while `--precision fp16` alone just leaves PyTorch out.
    A pair with an unnamed part in `left_out` is taken only where nothing else meets the request.
    """
    by_request: dict[tuple[str, ...], list[tuple[Pair, str | None]]] = {}
    for pair in dict.fromkeys(candidates):
        request = tuple(part for part, names in zip(pair, named, strict=True) if names)
        by_request.setdefault(request, []).append((pair, unsupported_reason(*pair)))
    selected, unwanted = [], set(left_out).difference(*named)
    for choices in by_request.values():
        possible = [each for each in choices if each[1] is None]
        wanted = [each for each in possible if unwanted.isdisjoint(each[0])]
        installable = [each for each in choices if "pip install" in (each[1] or "")]
        selected += wanted or possible or installable[:1] or choices[:1]
    return selected
