"""Which combinations to try, when the user has named some of their parts and left the rest."""

from collections.abc import Callable, Collection, Sequence

Pair = tuple[str, str]


def select_pairs(
    candidates: Sequence[Pair],
    named: tuple[bool, bool],
    unsupported_reason: Callable[[str, str], str | None],
    left_out: Collection[str] = (),
) -> list[tuple[Pair, str | None]]:
    """Every pair that can be had, and one refused pair with its reason for each unmet request.

    `named` says which of a pair's two parts the user chose. So `--runtime torch --precision fp16`
    shows why it cannot be done, while `--precision fp16` alone just leaves PyTorch out.
    A pair with a part in `left_out` is taken only where the request can be met in no other way.
    """
    by_request: dict[tuple[str, ...], list[tuple[Pair, str | None]]] = {}
    for pair in dict.fromkeys(candidates):
        request = tuple(part for part, is_named in zip(pair, named, strict=True) if is_named)
        by_request.setdefault(request, []).append((pair, unsupported_reason(*pair)))
    selected = []
    for choices in by_request.values():
        possible = [each for each in choices if each[1] is None]
        wanted = [each for each in possible if set(each[0]).isdisjoint(left_out)]
        installable = [each for each in choices if "pip install" in (each[1] or "")]
        selected += wanted or possible or installable[:1] or choices[:1]
    return selected
