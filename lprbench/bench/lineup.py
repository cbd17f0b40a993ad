"""Which entries a plan has on a board, and why some cannot be had."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lprbench.bench.boards import Board
from lprbench.bench.plan import Plan
from lprbench.deploy.recipe import Part, Recipe
from lprbench.export.exporter import Exporter
from lprbench.export.formats import FORMAT_OF_RUNTIME
from lprbench.export.selection import Pair, select_pairs
from lprbench.files import seal
from lprbench.models.model import Model, Provenance
from lprbench.results.schema import Composition, Entry

Obstacle = Callable[[str, str], str | None]

_NEEDS_LPRBENCH = "PyTorch entries need lprbench on the device itself"


@dataclass(frozen=True)
class PlannedEntry:
    entry: Entry
    """Without figures. It is `unsupported` already if it cannot be had."""
    provenance: Provenance | None
    models: dict[str, Model] = field(default_factory=dict)
    """By label: the model, or all those of the suite's pipeline. A recipe needs none."""
    recipe_folder: Path | None = None
    chosen_on: Sequence[str] = ()
    """Fingerprints of the test splits that took part in choosing the recipe."""


def line_up(plan: Plan, board: Board) -> list[PlannedEntry]:
    planned: list[PlannedEntry] = []
    obstacles: dict[str, Obstacle] = {}
    for label, model in plan.models.items():
        obstacles[label] = partial(_obstacle, plan, board, Exporter(model, plan.export_folder))
        for pair, reason in _choose(plan, board, obstacles[label]):
            entry = _entry(model.provenance, pair, reason, **_about_model(label, model))
            planned.append(PlannedEntry(entry, model.provenance, {label: model}))
    if plan.suite.pipeline:
        planned += _pipelines(plan, board, obstacles)
    for folder, recipe in plan.recipes.items():
        planned += _of_recipe(plan, board, folder, recipe)
    return planned


def _choose(plan: Plan, board: Board, obstacle: Obstacle) -> list[tuple[Pair, str | None]]:
    suite, platform = plan.suite, board.platform
    listed = [*platform.offered, *platform.known_faults]
    candidates = [
        (runtime, precision)
        for runtime in suite.runtimes or dict.fromkeys(each for each, _ in listed)
        for precision in suite.precisions or [p for r, p in listed if r == runtime] or ["fp32"]
    ]
    named = (suite.runtimes, suite.precisions)
    chosen = dict(select_pairs(candidates, named, obstacle, suite.leave_out))
    # What the hardware is known to lack is shown, even where another runtime meets the request.
    unwanted = set(suite.leave_out).difference(*named)
    for pair in candidates:
        if pair in platform.known_faults and unwanted.isdisjoint(pair):
            chosen[pair] = obstacle(*pair)
    return list(chosen.items())


def _obstacle(
    plan: Plan, board: Board, exporter: Exporter, runtime: str, precision: str
) -> str | None:
    if refusal := board.platform.refusal(runtime, precision, plan.suite.try_unsupported):
        return refusal
    if runtime in FORMAT_OF_RUNTIME:
        return exporter.unsupported_reason(FORMAT_OF_RUNTIME[runtime], precision)
    if not board.is_local:
        return _NEEDS_LPRBENCH
    if precision not in ("fp32", "fp16"):
        return f"{runtime} runs only at fp32 and fp16"
    if exporter.model.graph_file:
        return "an ONNX or TFLite file has no PyTorch network"
    return exporter.missing_extra()


def _pipelines(plan: Plan, board: Board, obstacles: dict[str, Obstacle]) -> Iterator[PlannedEntry]:
    assert plan.detector and plan.suite.pipeline
    models = {plan.detector: plan.models[plan.detector]} | plan.readers

    def obstacle(runtime: str, precision: str) -> str | None:
        if runtime not in FORMAT_OF_RUNTIME:
            return "a pipeline runs on exported models"
        return next(filter(None, (obstacles[label](runtime, precision) for label in models)), None)

    made_of = Composition(
        members=list(plan.readers), strategy=plan.suite.pipeline.strategy, detector=plan.detector
    )
    provenance = _joint([model.provenance for model in models.values()])
    name = "+".join(models)
    for pair, reason in _choose(plan, board, obstacle):
        entry = _entry(provenance, pair, reason, model=name, task="pipeline", composition=made_of)
        entry.weights_sha256 = seal(([m.sha256 for m in models.values()], plan.suite.pipeline))
        yield PlannedEntry(entry, provenance, models)


def _of_recipe(plan: Plan, board: Board, folder: Path, recipe: Recipe) -> Iterator[PlannedEntry]:
    """Its readers on crops, and with a detector also the whole of it on frames."""
    for task, detectors in (("ensemble", []), ("pipeline", recipe.detectors)):
        if task == "pipeline" and not detectors:
            continue
        parts = [*recipe.members, *detectors]
        refusals = (
            board.platform.refusal(each.runtime, each.precision, plan.suite.try_unsupported)
            for each in parts
        )
        made_of = Composition(
            members=[member.label for member in recipe.members],
            strategy=recipe.fusion.strategy,
            detector=detectors[0].label if detectors else None,
            predicted=None if detectors else recipe.predicted,
        )
        provenance, reason = (
            _joint([p.provenance for p in parts]),
            next(filter(None, refusals), None),
        )
        entry = _entry(
            provenance, _pair_of(parts), reason, model=recipe.name, task=task, composition=made_of
        )
        rules = (recipe.fusion, recipe.tracking if detectors else None)
        entry.weights_sha256 = seal(([part.weights_sha256 for part in parts], rules))
        chosen_on = recipe.predicted.chosen_on if recipe.predicted else ()
        yield PlannedEntry(entry, provenance, recipe_folder=folder, chosen_on=chosen_on)


def _pair_of(parts: Sequence[Part]) -> Pair:
    runtimes, precisions = {part.runtime for part in parts}, {part.precision for part in parts}
    return "/".join(sorted(runtimes)), "/".join(sorted(precisions))


def _joint(provenances: Sequence[Provenance | None]) -> Provenance | None:
    """Whatever one part has seen, the whole has."""
    known = [each for each in provenances if each]
    if len(known) < len(provenances):
        return None
    # With one part's training sets unknown, no dataset is known to be unseen.
    names = {n for each in known for n in each.trained_on if all(k.trained_on for k in known)}
    seen = {fingerprint for each in known for fingerprint in each.seen}
    return Provenance(variant="", trained_on=tuple(sorted(names)), seen=tuple(sorted(seen)))


def _about_model(label: str, model: Model) -> dict[str, object]:
    return {
        "model": model.name,
        "label": label,
        "task": model.contract.task,
        "weights_sha256": model.sha256,
        "input_shape": list(model.contract.input.shape),
    }


def _entry(provenance: Provenance | None, pair: Pair, reason: str | None, **about: object) -> Entry:
    origin = {key: value for key, value in provenance or () if value != ""}
    status = {"status": "unsupported" if reason else "ok", "reason": reason}
    runs_on = {"runtime": pair[0], "precision": pair[1], "trained": provenance is not None}
    return Entry.model_validate(about | origin | status | runs_on)
