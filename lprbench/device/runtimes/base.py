"""What the worker needs of a runtime."""

import abc
from typing import Any, Dict, Iterable, Optional

import numpy as np

# Set in a worker's environment, it has a runtime try a precision that the hardware lacks.
TRY_UNSUPPORTED = "LPRBENCH_TRY_UNSUPPORTED"


class Unsupported(Exception):
    """This hardware or installation cannot run the entry. The message says why, and the fix."""


class Runtime(abc.ABC):
    """An adapter is made from an artefact's path, a number of threads and its precision."""

    @staticmethod  # noqa: B027
    def preload() -> None:
        """Loads what all models share, so that none is charged its time and memory."""

    @abc.abstractmethod
    def __call__(self, batch: np.ndarray) -> np.ndarray:
        """The network's first output, in host memory."""

    @abc.abstractmethod
    def describe(self, batch: np.ndarray) -> Dict[str, Any]:
        """What really ran: `provider`, `arithmetic`, `versions` and, if one was used, the `gpu`.

        It may load the model again, so it is called after memory has been measured.
        """


def name_arithmetic(precisions: Iterable[str]) -> Optional[str]:
    """`fp32`, or `fp32+int8` for a mix; None where the runtime did not say."""
    return "+".join(sorted(set(precisions))) or None
