"""The one training loop."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import torch
from torch import nn

from lprbench.errors import InputError
from lprbench.training.batches import Batch, Batches
from lprbench.training.hardware import Hardware
from lprbench.training.history import Observer, Validation
from lprbench.training.optimise import rate_factor
from lprbench.training.recipe import Recipe
from lprbench.training.state import State
from lprbench.training.validation import Validator

_SECONDS_BETWEEN_SAVES = 120


@dataclass
class Loop:
    recipe: Recipe
    seed: int
    steps: int
    validate_every: int
    hardware: Hardware
    state: State
    validator: Validator
    observer: Observer
    save: Callable[[], None]

    def run(self, objective: nn.Module, batches: Batches, workers: int) -> None:
        """Train from the state's step to the last one, or until validation stalls."""
        history = self.state.history
        if self.hardware.processes > 1:
            objective = nn.parallel.DistributedDataParallel(objective)
        objective.train()
        if history.has_stalled(self.recipe.patience):
            return
        loader: Iterable[Batch] = torch.utils.data.DataLoader(
            batches,
            batch_size=None,
            sampler=range(history.step, self.steps),
            num_workers=workers,
            worker_init_fn=_use_one_thread,
        )
        saved_at = time.monotonic()
        started, cpu_started = saved_at - history.seconds, time.process_time() - history.cpu_seconds
        for batch in loader:
            history.loss_sum += self._learn(objective, batch)
            history.step += 1
            self.observer.advance("Training", history.step, self.steps)
            validating = history.step % self.validate_every == 0 or history.step == self.steps
            if validating:
                self._validate()
            if validating or time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                saved_at = time.monotonic()
                history.seconds = saved_at - started
                history.cpu_seconds = time.process_time() - cpu_started
                self.save()
            if validating:
                self.observer.validated(history.validations[-1], self.steps)
                if history.has_stalled(self.recipe.patience):
                    return

    def _learn(self, objective: nn.Module, batch: Batch) -> float:
        state, settings, schedule = self.state, self.recipe.optimiser, self.recipe.schedule
        step = state.history.step
        factor = rate_factor(schedule, step, self.steps, state.history.plateaus(schedule.patience))
        for group in state.optimiser.param_groups:
            group["lr"] = settings.learning_rate * factor
        # Seeding dropout by the step leaves no generator state to save.
        turn = step * self.hardware.processes + self.hardware.rank
        torch.manual_seed(hash((self.seed, turn)))

        images = batch.images.to(self.hardware.device, memory_format=torch.channels_last)
        with self.hardware.autocast():
            loss = objective(images, batch)
        mean_loss = self.hardware.mean(loss)
        if not math.isfinite(mean_loss):
            raise InputError(
                f"The loss became {mean_loss} at step {step + 1}. "
                "Train again with a lower --learning-rate, or with --precision fp32."
            )
        state.optimiser.zero_grad()
        state.scaler.scale(loss).backward()
        if settings.clip_norm is not None:
            state.scaler.unscale_(state.optimiser)
            nn.utils.clip_grad_norm_(state.network.parameters(), settings.clip_norm)
        state.scaler.step(state.optimiser)
        state.scaler.update()
        return mean_loss

    def _validate(self) -> None:
        history = self.state.history
        since = history.validations[-1].step if history.validations else 0
        loss, history.loss_sum = history.loss_sum / (history.step - since), 0
        result = Validation(step=history.step, loss=loss, score=0, tie_break=0)
        if self.hardware.leads:
            result = self.validator(self.state.network, history.step, loss)
            self.state.network.train()
        # Every process must take the same decisions on the rate and on stopping.
        result.score, result.tie_break = self.hardware.from_leader(result.score, result.tie_break)
        history.validations.append(result)
        if history.best is result:
            self.state.keep_as_best()


def _use_one_thread(worker: int) -> None:
    cv2.setNumThreads(0)
