"""YOLOv12 and its relatives, built by Ultralytics. Only this module imports that package."""

import os
import tempfile
import warnings
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Self
from unittest import mock

import cv2
import numpy as np
import torch
import yaml
from PIL import Image
from torch import Tensor, nn

from lprbench.errors import InputError, require_extra
from lprbench.models.box_classes import box_classes
from lprbench.models.contract import Contract
from lprbench.models.detectors import Family, UltralyticsOptions

_SETTINGS = {
    "YOLO_OFFLINE": "true",  # also turns off analytics and crash reports
    "YOLO_AUTOINSTALL": "false",
    "YOLO_VERBOSE": "false",
    "ULTRALYTICS_SAFE_LOAD": "true",
}
_STRIDE = 32


@cache
def import_ultralytics() -> ModuleType:
    """The package, offline and silent, with what its import changes in the process put back."""
    require_extra("ultralytics", "yolo", "A YOLOv12 or Ultralytics model")
    opencv_threads, open_image, save = cv2.getNumThreads(), Image.open, torch.save
    with (
        tempfile.TemporaryDirectory() as settings_folder,  # in place of the user's own settings
        mock.patch.dict(os.environ, _SETTINGS, YOLO_CONFIG_DIR=settings_folder),
        np.printoptions(),
        warnings.catch_warnings(),
    ):
        # PyTorch reads OMP_NUM_THREADS on first use, which must come before Ultralytics sets it.
        torch.get_num_threads()
        import ultralytics.nn.tasks
    cv2.setNumThreads(opencv_threads)
    Image.open, torch.save = open_image, save
    return ultralytics


def layer_table(family: Family) -> dict[str, Any]:
    models = Path(import_ultralytics().__path__[0], "cfg", "models")
    return yaml.safe_load((models / family.removeprefix("yolo") / f"{family}.yaml").read_bytes())


class UltralyticsDetector(nn.Module):
    def __init__(self, contract: Contract, options: UltralyticsOptions) -> None:
        super().__init__()
        spec = contract.input
        if spec.height % _STRIDE or spec.width % _STRIDE:
            raise InputError(
                f"{options.family} cannot take {spec.height}x{spec.width} inputs. "
                f"Make both sides multiples of {_STRIDE}."
            )
        table = layer_table(options.family)
        table |= {"scale": options.scale, "nc": box_classes(contract.decoder)}
        tasks = import_ultralytics().nn.tasks
        self.detector = tasks.DetectionModel(table, ch=spec.channels, verbose=False)

    def train(self, mode: bool = True) -> Self:
        # A grid kept from a step under autocast would stay in its dtype. Inference keeps its own,
        # since making one waits on the host, which a CUDA graph cannot capture.
        self.head.dynamic, self.head.shape = mode, None
        return super().train(mode)

    @property
    def head(self) -> Any:
        return self.detector.model[-1]

    def logits(self, images: Tensor) -> dict[str, Any]:
        """The raw head, as Ultralytics' criterion takes it."""
        output = self.detector(images)
        return output if self.training else output[1]

    def forward(self, images: Tensor) -> Tensor:
        output = self.detector(images)
        # While training, Ultralytics stops before decoding.
        return self.head._inference(output) if self.training else output[0]
