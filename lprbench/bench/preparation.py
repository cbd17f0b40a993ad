"""Exports what a board's entries need, and writes their jobs."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import psutil

from lprbench import __version__
from lprbench.bench.boards import Board
from lprbench.bench.lineup import PlannedEntry
from lprbench.bench.observer import Observer
from lprbench.bench.order import Assignment, Order
from lprbench.bench.plan import Plan
from lprbench.bench.scored_sets import scored_sets
from lprbench.bench.sequences import SEQUENCE_START
from lprbench.bench.shipment import Shipment
from lprbench.bench.stock import Stock
from lprbench.bench.tally import failed
from lprbench.bench.workshop import Workshop
from lprbench.deploy.fusion_rule import FusionRule
from lprbench.deploy.parts import part_of
from lprbench.deploy.recipe import Part, Recipe
from lprbench.device.control.supervise import Job
from lprbench.device.pipeline.text import normalise
from lprbench.export.errors import ExportError
from lprbench.export.formats import FORMAT_OF_RUNTIME
from lprbench.export.isolation import stop_child
from lprbench.files import seal
from lprbench.models.contract import Contract
from lprbench.results.schema import Entry, PlatformRecord, Result, TimingMethod

# With less, the idle converter could push a model into swap while it is timed.
_SPARE_MEMORY_BYTES = 3 << 30
_NEEDS = {"detection": "plate boxes", "pipeline": "scenes with plate texts"}


class Preparation:
    def __init__(self, plan: Plan, stock: Stock, workshop: Workshop, board: Board) -> None:
        self._plan, self._stock, self._workshop, self._board = plan, stock, workshop, board
        self._shipment = Shipment(stock.store, in_place=board.is_local)

    def order(
        self, lineup: Sequence[PlannedEntry], platform: PlatformRecord, observer: Observer
    ) -> Order:
        suite, staged = self._plan.suite, [each for _, each in self._stock.datasets]
        observer.begin("Exporting", len(lineup))
        assignments = []
        for planned in lineup:
            entry = planned.entry
            if entry.status == "ok":
                observer.describe(f"Preparing {entry.label} for {entry.runtime} {entry.precision}")
            assignments.append(self._assignment(planned))
            observer.advance(1)
        if psutil.virtual_memory().available < _SPARE_MEMORY_BYTES:
            stop_child()
        header = Result(
            lprbench_version=__version__,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            suite=suite.name,
            platform=platform,
            timing=TimingMethod(**suite.timing.model_dump(exclude={"energy_s", "soak_s"})),
            datasets=[each.record for each in staged],
            entries=[],
        )
        return Order(
            header=header,
            assignments=assignments,
            references=self._workshop.references,
            boxes={e.record.name: {name: s.boxes for name, s in e.splits.items()} for e in staged},
            swept={e.record.name: [each.truths for each in e.sweeps] for e in staged},
            processes=suite.timing.processes,
            soak_s=suite.timing.soak_s,
            files=self._shipment.files,
        )

    def _assignment(self, planned: PlannedEntry) -> Assignment:
        assignment = Assignment(entry=planned.entry.model_copy(deep=True))
        if assignment.entry.status != "ok":
            return assignment
        describe = self._of_recipe if assignment.entry.composition else self._of_model
        try:
            subject = describe(planned, assignment)
            timing_list = self._timing_list(planned, assignment.entry)
        except ExportError as error:
            return Assignment(entry=failed(assignment.entry, error))
        suite = self._plan.suite
        assignment.job = subject | {
            "task": assignment.entry.task,
            "timing_list": timing_list,
            "timing": suite.timing.model_dump(),
            "threads": suite.threads,
            "platform_threads": self._board.platform.threads,
            "timeout_s": suite.timeout_s,
            "try_unsupported": suite.try_unsupported,
        }
        assignment.scoring.setdefault("parity_list", self._shipment.add_images([]))
        scored = list(scored_sets(self._stock, planned, assignment.entry))
        assignment.scored = [each for each, _ in scored]
        assignment.scoring["scored_lists"] = [self._shipment.add_images(f) for _, f in scored]
        return assignment

    def _of_model(self, planned: PlannedEntry, assignment: Assignment) -> Job:
        entry, ((label, model),) = assignment.entry, planned.models.items()
        device = self._board.platform.device_of(entry.runtime)
        if entry.runtime in FORMAT_OF_RUNTIME:
            artefact = self._workshop.export(model, entry.runtime, entry.precision)
            manifest = artefact.manifest
            entry.size_bytes, entry.artefact_sha256 = manifest.size_bytes, manifest.sha256
            entry.quantisation = manifest.quantisation
            part = part_of(manifest, label, model.provenance, device)
            job = _runs([part]) | {"part": self._shipment.add_part(part, artefact.path.parent)}
            assignment.checked = manifest.parity is not None
        else:
            job = {
                "module": "lprbench.bench.torch_worker",
                "python": sys.executable,
                "adapters": [],
                "uses_gpu": device == "cuda",
                "model": model.reference,
                "contract": model.contract.model_dump(mode="json"),
                **entry.model_dump(include={"weights_sha256", "runtime", "precision"}),
            }
            # In FP32 and eager on the CPU, it is the reference itself.
            assignment.checked = (entry.runtime, entry.precision, device) != (
                "torch",
                "fp32",
                "cpu",
            )
        complexity = self._workshop.complexity(model)
        entry.params, entry.flops = complexity.params, complexity.flops
        entry.uncounted_operators = list(complexity.uncounted_operators)
        assignment.alphabet = _alphabet([model.contract])
        if assignment.checked:
            images = self._workshop.parity_images(model)
            files = [self._stock.store.add(image) for image in images]
            assignment.scoring = {"parity_list": self._shipment.add_images(files)}
        return job

    def _of_recipe(self, planned: PlannedEntry, assignment: Assignment) -> Job:
        entry = assignment.entry
        recipe, folders = self._recipe(planned)
        if entry.task == "ensemble":
            recipe = recipe.model_copy(update={"detectors": []})
        device_of = self._board.platform.device_of
        parts = [p.model_copy(update={"device": device_of(p.runtime)}) for p in recipe.parts]
        pairs = list(zip(parts, folders, strict=False))
        placed = [self._shipment.add_part(part, folder) for part, folder in pairs]
        members = len(recipe.members)
        content = recipe.model_dump(mode="json")
        content |= {"members": placed[:members], "detectors": placed[members:]}
        files = {folder / name for part, folder in pairs for name in part.files}
        entry.size_bytes = sum(file.stat().st_size for file in files)
        entry.artefact_sha256 = seal((recipe.files, recipe.fusion, recipe.tracking))
        # A detector's other shapes are the same weights again.
        counts = [part.params for part in parts[: members + 1]]
        entry.params = None if None in counts else sum(filter(None, counts))
        assignment.alphabet = _alphabet([member.contract for member in recipe.members])
        assignment.tracking = content["tracking"]
        return _runs(parts) | {"recipe": content}

    def _recipe(self, planned: PlannedEntry) -> tuple[Recipe, list[Path]]:
        """With the folder of each of its parts."""
        if planned.recipe_folder:
            recipe = self._plan.recipes[planned.recipe_folder]
            return recipe, [planned.recipe_folder] * len(recipe.parts)
        entry, settings = planned.entry, self._plan.suite.pipeline
        assert settings
        parts, folders = [], []
        for label, model in planned.models.items():
            artefact = self._workshop.export(model, entry.runtime, entry.precision)
            parts.append(part_of(artefact.manifest, label, model.provenance))
            folders.append(artefact.path.parent)
        recipe = Recipe(
            name=entry.label,
            members=parts[1:],
            detectors=parts[:1],
            fusion=FusionRule(strategy=settings.strategy),
            tracking=settings.tracking,
        )
        return recipe, [*folders[1:], folders[0]]

    def _timing_list(self, planned: PlannedEntry, entry: Entry) -> str:
        files = self._stock.timing_files(entry.task)
        if entry.task == "pipeline" and files:
            kind = "still images" if files[2:3] in ([], [SEQUENCE_START]) else "video frames"
            entry.notes.append(f"Its pipeline was timed on {kind}.")
        if not files:
            probe = self._workshop.stand_in_images(planned)
            files = [self._stock.store.add(image) for image in probe.images]
            if entry.task == "pipeline":
                files = [each for file in files for each in (SEQUENCE_START, file)]
            entry.notes.append(
                f"No dataset has {_NEEDS.get(entry.task, 'plate texts')}, so it has no accuracy, "
                f"and it was timed on images of '{probe.source}'."
            )
        return self._shipment.add_images(files)


def _runs(parts: Sequence[Part]) -> Job:
    return {
        "module": "device.worker",
        "adapters": sorted({(part.runtime, part.device) for part in parts}),
        "uses_gpu": any(part.device == "cuda" for part in parts),
        "builds_engines": any(part.runtime == "tensorrt" for part in parts),
    }


def _alphabet(contracts: Sequence[Contract]) -> str:
    return "".join(normalise("".join(contract.decoder.alphabet)) for contract in contracts)
