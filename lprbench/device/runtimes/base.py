"""What the worker needs of a runtime."""

import abc
from typing import Any, Dict, Iterable, Optional

import numpy as np


class Runtime(abc.ABC):
    @abc.abstractmethod
    def __call__(self, batch: np.ndarray) -> np.ndarray:
        """The network's first output, in host memory."""

    @abc.abstractmethod
    def describe(self, batch: np.ndarray) -> Dict[str, Any]:
        """What really ran: `provider`, `arithmetic` and `versions`.

        It may load the model again, so it is called after memory has been measured.
        """


def name_arithmetic(precisions: Iterable[str]) -> Optional[str]:
    """`fp32`, or `fp32+int8` for a mix; None where the runtime did not say."""
    return "+".join(sorted(set(precisions))) or None
