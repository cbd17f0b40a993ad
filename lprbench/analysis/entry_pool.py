"""What a search can choose from in a result: every usable entry of its readers and detectors."""

from dataclasses import dataclass, replace
from statistics import fmean

from lprbench.analysis.pool import Detector, Pool
from lprbench.analysis.rating import selection_sets
from lprbench.analysis.result_pool import Requirement, member_of, pool_of_entries, usable_entries
from lprbench.analysis.search_schema import Question
from lprbench.results.record import Role, ScoredSplit
from lprbench.results.schema import DetectionAccuracy, Entry, Result


def entry_pool(result: Result, question: Question) -> Pool:
    further: list[Requirement] = [(lambda entry: entry.latency_ms is not None, "it was not timed")]
    if question.exported_only:
        further.append((_is_exported, "it ran only in PyTorch, which a recipe cannot hold"))
    usable, left_out = usable_entries(result, question.runtime, question.precision, *further)
    pool = pool_of_entries(result, [entry for each in usable for entry in each], left_out)
    detectors = [entry for entry in result.entries if entry.task == "detection"]
    if not question.with_detector or not detectors:
        return pool
    timed = [
        entry
        for entry in detectors
        if entry.trained
        and entry.status == "ok"
        and question.runtime in (None, entry.runtime)
        and question.precision in (None, entry.precision)
        and all(holds(entry) for holds, _ in further)
    ]
    chosen = _detectors(result, timed)
    if chosen:
        return replace(pool, detectors=chosen)
    note = (
        "No detector can be chosen: it must be trained, timed, scored on scenes, and of the "
        "runtime and precision asked for. The figures are for one plate's crop."
    )
    return replace(pool, notes=[*pool.notes, note])


def _is_exported(entry: Entry) -> bool:
    return entry.artefact_sha256 is not None and not entry.runtime.startswith("torch")


@dataclass(frozen=True)
class _Scenes:
    dataset: str
    split: ScoredSplit
    role: Role | None


def _detectors(result: Result, entries: list[Entry]) -> list[Detector]:
    if cutters := {dataset.cropped_by for dataset in result.datasets} - {None}:
        # The readings are of that detector's boxes, so they say nothing of another's.
        return [Detector(**dict(member_of(entry))) for entry in entries if entry.label in cutters]
    scored = [(entry, _scores(entry)) for entry in entries if entry.detection]
    if not scored:
        return []
    scenes = [
        _Scenes(*key, "intra" if any(s[key].role == "intra" for _, s in scored) else score.role)
        for key, score in scored[0][1].items()
        if all(key in scores for _, scores in scored)
    ]
    tests, selection = [each for each in scenes if each.split == "test"], selection_sets(scenes)

    def recall(
        scores: dict[tuple[str, ScoredSplit], DetectionAccuracy], sets: list[_Scenes]
    ) -> float:
        return fmean(scores[each.dataset, each.split].iou_50.recall for each in sets)

    return [
        Detector(
            **dict(member_of(entry)),
            recall=recall(scores, tests),
            selection_recall=recall(scores, selection),
            chosen_on=selection[0].split,
        )
        for entry, scores in scored
        if tests
    ]


def _scores(entry: Entry) -> dict[tuple[str, ScoredSplit], DetectionAccuracy]:
    splits: dict[ScoredSplit, dict[str, DetectionAccuracy] | None] = {
        "test": entry.detection,
        "val": entry.validation_detection,
    }
    return {(name, split): s for split, sets in splits.items() for name, s in (sets or {}).items()}
