"""From a recipe to checkpoints: one run for each seed."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

from lprbench import __version__
from lprbench.data.synth.fonts import fonts_in
from lprbench.errors import InputError
from lprbench.models.checkpoint import Card, load_checkpoint, read_card, save_checkpoint
from lprbench.models.model import Provenance
from lprbench.training.batches import Batches, Source
from lprbench.training.corpus import Corpus
from lprbench.training.hardware import Hardware
from lprbench.training.history import History, Observer, Validation
from lprbench.training.loop import Loop
from lprbench.training.objectives import make_objective
from lprbench.training.optimise import make_optimiser
from lprbench.training.outputs import Outputs
from lprbench.training.plot import plot_history
from lprbench.training.recipe import Recipe
from lprbench.training.starting import find_start
from lprbench.training.state import State
from lprbench.training.validation import SCORE_NAMES, Validator

# The generator has no end, so without labelled images an epoch is this many examples.
_SYNTHETIC_EPOCH = 50_000


@dataclass(frozen=True)
class Trained:
    seed: int
    outputs: Outputs
    validation: Validation


class Job:
    def __init__(self, recipe: Recipe, hardware: Hardware, observer: Observer) -> None:
        self._recipe, self._hardware, self._observer = recipe, hardware, observer
        if recipe.batch_size % hardware.processes or recipe.batch_size < 2 * hardware.processes:
            raise InputError(
                f"A batch of {recipe.batch_size} cannot be shared equally, two or more each, "
                f"by {hardware.processes} processes. Change --batch-size."
            )
        start = find_start(recipe)
        self._corpus = corpus = Corpus(recipe, start.contract.decoder.kind, observer)
        self._start = start = start.with_alphabet(recipe.alphabet, corpus.characters())
        corpus.leave_out(make_objective(start.build(seed=0), start.contract, 0).misfit)
        examples = sum(len(source.items) for source in corpus.labelled) or _SYNTHETIC_EPOCH
        epoch = math.ceil(examples / recipe.batch_size)
        self._steps = recipe.steps or (recipe.epochs or 1) * epoch
        self._validate_every = recipe.validate_every or epoch
        self.score_name = SCORE_NAMES[start.contract.task]

    def run(self, folder: Path, force: bool, workers: int) -> Iterator[Trained]:
        """Yields each seed's result as it ends, in the first process only."""
        recipe, leads = self._recipe, self._hardware.leads
        name = self._start.architecture
        runs = {seed: Outputs.of_seed(folder, name, recipe.variant, seed) for seed in recipe.seeds}
        start_file = self._start.parent and Path(self._start.parent.reference)
        if any(outputs.weights.resolve() == start_file for outputs in runs.values()):
            raise InputError(
                f"This run would replace {recipe.init}, which it starts from. "
                "Choose another --variant or --out."
            )
        # All are checked first, so that the last seed cannot be refused after hours.
        finished = {
            seed: leads and not force and outputs.finished(self._identity(seed))
            for seed, outputs in runs.items()
        }
        for seed, outputs in runs.items():
            if self._hardware.from_leader(finished[seed])[0]:
                self._observer.note(f"{outputs.weights} is already trained with this recipe.")
            else:
                with outputs.locked() if leads else nullcontext():
                    self._train(seed, outputs, force, workers)
            if leads:
                validation = read_card(outputs.weights).notes["validation"]
                yield Trained(seed, outputs, Validation.model_validate(validation))

    def _train(self, seed: int, outputs: Outputs, force: bool, workers: int) -> None:
        recipe, hardware, contract = self._recipe, self._hardware, self._start.contract
        network = self._start.build(seed)
        objective = make_objective(network, contract, recipe.label_smoothing)
        objective.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        scaler = torch.amp.GradScaler(hardware.device.type, enabled=hardware.precision == "fp16")
        optimiser = make_optimiser(network, recipe.optimiser)
        state = State(self._identity(seed), network, optimiser, scaler)
        self._begin(state, outputs, resume=not force and outputs.state.exists())

        sources: list[Source] = [*self._corpus.labelled, *filter(None, [self._corpus.synthetic])]
        share = recipe.batch_size // hardware.processes
        places = range(hardware.rank * share, (hardware.rank + 1) * share)
        batches = Batches(sources, self._start.training_input, seed, recipe.batch_size, places)
        validator = Validator(self._corpus.validation, contract)
        save = partial(state.save, outputs.state) if hardware.leads else lambda: None
        every, observer = self._validate_every, self._observer
        loop = Loop(recipe, seed, self._steps, every, hardware, state, validator, observer, save)
        try:
            loop.run(objective, batches, workers)
        except torch.OutOfMemoryError:
            raise InputError(
                f"A batch of {share} does not fit in the GPU's memory. Lower --batch-size."
            ) from None
        if state.history.step < self._steps:
            observer.note(f"Stopped early, after {recipe.patience} validations without a gain.")
        if hardware.leads:
            self._finish(seed, state, validator, outputs)

    def _begin(self, state: State, outputs: Outputs, resume: bool) -> None:
        hardware, note = self._hardware, self._observer.note
        if resume:
            state.restore(outputs.state)
            note(f"Resuming {outputs.stem} after step {state.history.step:,}.")
        else:
            self._start.load_pretrained(state.network, note)
        if hardware.from_leader(state.history.step)[0] != state.history.step:
            raise InputError(
                f"{outputs.state} is not the same on every machine. "
                "Copy it from the first one, or put --out on a shared disk."
            )
        note(
            f"Training {outputs.stem} on {', '.join(self._corpus.trained_on)}: {self._steps:,} "
            f"steps of {self._recipe.batch_size}, in {hardware.precision.upper()} on "
            f"{hardware.processes} x {hardware.device.type}."
        )

    def _finish(self, seed: int, state: State, validator: Validator, outputs: Outputs) -> None:
        half, best = self._recipe.save_as == "fp16", state.history.best
        state.network.load_state_dict(state.best)
        save_checkpoint(outputs.weights, state.network, self._card(seed, state.history, best), half)
        # The card's figures are those of the weights as they are stored, rounding included.
        stored = load_checkpoint(outputs.weights).to(self._hardware.device)
        card = self._card(seed, state.history, validator(stored, best.step, best.loss))
        save_checkpoint(outputs.weights, stored, card, half)
        plot_history(state.history, outputs.stem, self.score_name, outputs.plot)
        outputs.state.unlink()

    def _card(self, seed: int, history: History, validation: Validation) -> Card:
        start, corpus = self._start, self._corpus
        before = (start.parent and start.parent.provenance) or Provenance(variant="")
        provenance = Provenance(
            variant=self._recipe.variant,
            trained_on=tuple(dict.fromkeys([*before.trained_on, *corpus.trained_on])),
            seed=seed,
            seen=tuple(dict.fromkeys([*before.seen, *corpus.seen])),
        )
        notes = {
            "run": self._identity(seed),
            "validation": validation.model_dump(),
            "steps_done": history.step,
            "seconds": round(history.seconds),
            "cpu_seconds": round(history.cpu_seconds),
            "arithmetic": self._hardware.precision,
            "lprbench_version": __version__,
        }
        return Card(
            architecture=start.architecture,
            options=start.options,
            contract=start.contract,
            provenance=provenance,
            notes=notes,
        )

    def _identity(self, seed: int) -> dict[str, Any]:
        """The recipe with its paths replaced by what they hold, so that it can be published."""
        start, corpus = self._start, self._corpus
        identity = self._recipe.model_dump(mode="json", exclude={"seeds"})
        if self._recipe.synthetic:
            folders = self._recipe.synthetic.fonts
            identity["synthetic"]["fonts"] = [[f.stem for f in fonts_in(each)] for each in folders]
        return identity | {
            "seed": seed,
            "model": start.architecture,
            "options": start.options,
            "alphabet": "".join(start.contract.decoder.alphabet),
            "init": start.parent and start.parent.sha256,
            "datasets": {s.name: [len(s.items), s.weight] for s in corpus.labelled},
            "box_scales": [list(use.box_scale) for use in self._recipe.datasets],
            "validate_on": {name: len(items) for name, items in corpus.validation.items()},
            "labels": corpus.seen,
        }
