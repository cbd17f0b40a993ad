"""An anchor-based head: from a convolution's raw numbers to boxes and scores."""

import torch
from torch import Tensor, nn

from lprbench.models.contract import InputSpec
from lprbench.models.darknet.layers import Head

# 55 times the anchor: beyond any real box, and small enough for FP16.
_MAX_LOG_SIZE = 4.0


class AnchorHead(nn.Module):
    """Candidates run over anchors, then grid rows, then grid columns."""

    stride: Tensor
    origins: Tensor
    sizes: Tensor

    def __init__(self, layer: Head, rows: int, columns: int, spec: InputSpec) -> None:
        super().__init__()
        self.rows, self.columns, self.anchor_count = rows, columns, len(layer.anchors)
        self.softmax = layer.kind == "region"
        self.scale_x_y = layer.scale_x_y
        stride = torch.tensor([[spec.width / columns], [spec.height / rows]])
        anchors = torch.tensor(layer.anchors).T * (stride if layer.kind == "region" else 1)
        cells = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).T.flip(0)
        origins = (cells.repeat(1, self.anchor_count) - (layer.scale_x_y - 1) / 2) * stride
        sizes = anchors.repeat_interleave(rows * columns, dim=1)
        for name, value in {"stride": stride, "origins": origins, "sizes": sizes}.items():
            self.register_buffer(name, value, persistent=False)

    @property
    def anchors(self) -> Tensor:
        """Rows of width and height in input pixels."""
        return self.sizes[:, :: self.rows * self.columns].T

    def forward(self, features: Tensor) -> Tensor:
        """Raw (batch, 5 + classes, candidates): x, y, width, height, objectness, classes."""
        cells = self.rows * self.columns
        fields = int(features.shape[1]) // self.anchor_count
        by_anchor = features.reshape(-1, self.anchor_count, fields, cells)
        return by_anchor.transpose(1, 2).reshape(-1, fields, self.anchor_count * cells)

    def boxes(self, raw: Tensor) -> Tensor:
        """Centres and sizes in input pixels."""
        centres = raw[:, :2].sigmoid() * (self.stride * self.scale_x_y) + self.origins
        sizes = raw[:, 2:4].clamp(max=_MAX_LOG_SIZE).exp() * self.sizes
        return torch.cat([centres, sizes], dim=1)

    def scores(self, raw: Tensor) -> Tensor:
        classes = raw[:, 5:].softmax(dim=1) if self.softmax else raw[:, 5:].sigmoid()
        return raw[:, 4:5].sigmoid() * classes
