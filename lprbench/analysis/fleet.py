"""`fuse --search` for several devices: each one's own answer, and one ensemble for them all."""

from collections.abc import Sequence
from dataclasses import replace

from lprbench.analysis.entry_pool import entry_pool
from lprbench.analysis.pool import Member, PlateSet, Pool
from lprbench.analysis.search import ask, prepare, search_pool
from lprbench.analysis.search_schema import FleetSearch, Question
from lprbench.errors import InputError
from lprbench.results.schema import Result

MAX_DEVICES = 12

_Weights = tuple[str, str | None]


def search_results(results: Sequence[Result], question: Question | None = None) -> FleetSearch:
    question = question or Question()
    if len(results) > MAX_DEVICES:
        raise InputError(f"A search takes up to {MAX_DEVICES} results. Leave some out.")
    pools, prepared = [], []
    for result in results:
        try:
            pools.append(entry_pool(result, question))
            prepared.append(prepare(pools[-1], question))
        except InputError as error:
            raise InputError(f"on {result.platform.title}: {error}") from None
    shared = _shared(prepared)
    names = {member.name for pool in pools for member in (*pool.members, *pool.detectors)}
    lacking = sorted(names - {each.name for each in (*shared[0].members, *shared[0].detectors)})
    note = f"Not on every device, and so not in the common ensemble: {', '.join(lacking)}."
    return FleetSearch(
        devices=[search_pool(pool, question) for pool in pools],
        common=ask(shared, question)[1],
        notes=[note] if lacking else [],
    )


def _shared(pools: Sequence[Pool]) -> list[Pool]:
    """Each pool with only the weights that all of them have, and its plates in one order."""
    plates = [set(map(_outline, pool.plate_sets)) for pool in pools]
    if any(each != plates[0] for each in plates):
        raise InputError(
            "The results hold different plates, so one ensemble cannot be judged on them all. "
            "Run the same datasets on each device."
        )
    readers = set.intersection(*(set(map(_weights, pool.members)) for pool in pools))
    detectors = set.intersection(*(set(map(_weights, pool.detectors)) for pool in pools))
    if not readers:
        raise InputError("No reader is in every result. Run the same models on each device.")
    if not detectors and any(pool.detectors for pool in pools):
        raise InputError("No detector is in every result. Run the same one, or add --no-detector.")
    roles = {(p.dataset, p.split): p.role for p in pools[0].plate_sets}
    shared = []
    for pool in pools:
        pool = pool.of([row for row, each in enumerate(pool.members) if _weights(each) in readers])
        sets = {(plates.dataset, plates.split): plates for plates in pool.plate_sets}
        shared.append(
            replace(
                pool,
                plate_sets=[replace(sets[key], role=role) for key, role in roles.items()],
                detectors=[each for each in pool.detectors if _weights(each) in detectors],
            )
        )
    return shared


def _outline(plates: PlateSet) -> tuple[object, ...]:
    """What tells plates apart even after redaction. A dataset's hash also covers its scenes."""
    return plates.dataset, plates.split, *map(len, plates.truths), *plates.identities


def _weights(member: Member) -> _Weights:
    return member.name, member.weights_sha256
