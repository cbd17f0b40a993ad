"""One loss for every Darknet network: CIoU for boxes, cross-entropy for objects and classes."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_convert, box_iou, complete_box_iou_loss

from lprbench.models.darknet.head import AnchorHead
from lprbench.models.darknet.network import Darknet

# Besides the best anchor, any whose shape fits a label this well learns it too.
_ANCHOR_IOU = 0.5
# A candidate that overlaps a label this much is not punished for claiming an object.
_IGNORE_IOU = 0.7
_BOX_GAIN = 2.0


def darknet_loss(network: Darknet, images: Tensor, targets: list[Tensor]) -> Tensor:
    """`targets` has rows of class, x1, y1, x2, y2 in input pixels, for each image."""
    outputs = network.logits(images)
    targets = [target.to(images.device, torch.float32) for target in targets]
    with torch.autocast(images.device.type, enabled=False):
        chosen = _choose_anchors(network.heads, torch.cat(targets))
        parts = [
            _head_loss(head, raw.float(), targets, anchors)
            for head, raw, anchors in zip(network.heads, outputs, chosen, strict=True)
        ]
    matches = sum(int(anchors.sum()) for anchors in chosen)
    return torch.stack(parts).sum() / max(matches, len(images))


def _choose_anchors(heads: list[AnchorHead], labels: Tensor) -> tuple[Tensor, ...]:
    """For each head, a (labels, anchors) mask of the anchors that must find each label."""
    sizes = labels[:, 3:] - labels[:, 1:3]
    anchors = torch.cat([head.anchors for head in heads])
    fit = box_iou(functional.pad(sizes, (2, 0)), functional.pad(anchors, (2, 0)))
    chosen = (fit > _ANCHOR_IOU) | (fit == fit.amax(dim=1, keepdim=True))
    chosen &= (sizes > 0).all(dim=1, keepdim=True)
    return chosen.split([head.anchor_count for head in heads], dim=1)


def _head_loss(head: AnchorHead, raw: Tensor, targets: list[Tensor], chosen: Tensor) -> Tensor:
    boxes = box_convert(head.boxes(raw).transpose(1, 2), "cxcywh", "xyxy")
    label, anchor = chosen.nonzero(as_tuple=True)
    labels = torch.cat(targets)[label]
    image = torch.repeat_interleave(label.new_tensor([len(t) for t in targets]))[label]
    column, row = ((labels[:, 1:3] + labels[:, 3:]).T / 2 / head.stride).long()
    row, column = row.clamp(0, head.rows - 1), column.clamp(0, head.columns - 1)
    candidate = (anchor * head.rows + row) * head.columns + column

    objects = torch.zeros_like(raw[:, 4])
    objects[image, candidate] = 1
    counted = torch.maximum(objects, _far_from_labels(boxes.detach(), targets))
    objectness = functional.binary_cross_entropy_with_logits(
        raw[:, 4], objects, counted, reduction="sum"
    )
    overlap = complete_box_iou_loss(boxes[image, candidate], labels[:, 1:], reduction="sum")
    class_logits = raw[image, 5:, candidate]
    truth = functional.one_hot(labels[:, 0].long(), raw.shape[1] - 5).float()
    entropy = (
        functional.cross_entropy if head.softmax else functional.binary_cross_entropy_with_logits
    )
    return objectness + _BOX_GAIN * overlap + entropy(class_logits, truth, reduction="sum")


def _far_from_labels(boxes: Tensor, targets: list[Tensor]) -> Tensor:
    near = [
        (box_iou(found, target[:, 1:]) > _IGNORE_IOU).any(dim=1)
        for found, target in zip(boxes, targets, strict=True)
    ]
    return (~torch.stack(near)).float()
