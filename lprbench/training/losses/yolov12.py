"""Ultralytics' own criterion, fed from our targets."""

import torch
from torch import Tensor
from torchvision.ops import box_convert

from lprbench.models.networks.yolov12 import UltralyticsDetector, import_ultralytics


def yolov12_loss(network: UltralyticsDetector, images: Tensor, targets: list[Tensor]) -> Tensor:
    """`targets` has rows of class, x1, y1, x2, y2 in input pixels, for each image."""
    raw = network.logits(images)
    rows = torch.cat(targets).to(images.device, torch.float32)
    height, width = images.shape[2:]
    labels = {
        "batch_idx": torch.repeat_interleave(torch.tensor([len(t) for t in targets])).to(rows),
        "cls": rows[:, 0],
        "bboxes": box_convert(rows[:, 1:], "xyxy", "cxcywh") / rows.new_tensor([width, height] * 2),
    }
    network.detector.args = import_ultralytics().utils.DEFAULT_CFG  # the published loss gains
    with torch.autocast(images.device.type, enabled=False):
        raw |= {"boxes": raw["boxes"].float(), "scores": raw["scores"].float()}
        parts, _ = network.detector.init_criterion()(raw, labels)
    return parts.sum() / len(images)
