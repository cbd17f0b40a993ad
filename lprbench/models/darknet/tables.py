"""The layers of CR-NET, Fast-OCR and YOLOv4."""

from collections.abc import Sequence

from lprbench.models.contract import InputSpec
from lprbench.models.darknet.layers import (
    Activation,
    Convolution,
    Head,
    Layer,
    MaxPool,
    Route,
    Shortcut,
    Upsample,
)

Anchors = Sequence[tuple[float, float]]

# A narrow network still needs enough first filters to tell edges and colours apart.
_MIN_FILTERS = 16


class _Table:
    """Layers in order. Each method gives the index of the last layer, for later routes."""

    def __init__(self, classes: int) -> None:
        self.layers: list[Layer] = []
        self.activation: Activation = "leaky"
        self._classes = classes

    def add(self, *layers: Layer) -> int:
        self.layers += layers
        return len(self.layers) - 1

    def conv(self, size: int, filters: int, stride: int = 1) -> int:
        return self.add(
            Convolution(
                filters=max(filters, _MIN_FILTERS),
                size=size,
                stride=stride,
                padding=size // 2,
                activation=self.activation,
            )
        )

    def convs(self, *sizes_and_filters: tuple[int, int]) -> int:
        return [self.conv(size, filters) for size, filters in sizes_and_filters][-1]

    def route(self, *sources: int) -> int:
        return self.add(Route(sources=sources))

    def head(self, head: Head) -> int:
        filters = len(head.anchors) * (5 + self._classes)
        output = Convolution(
            filters=filters, size=1, padding=0, batch_normalize=False, activation="linear"
        )
        return self.add(output, head)


def _scaled(anchors: Anchors, x: float, y: float) -> tuple[tuple[float, float], ...]:
    return tuple((width * x, height * y) for width, height in anchors)


def cr_net_layers(spec: InputSpec, classes: int, width: int) -> list[Layer]:
    """`width` is the first convolution's: 32 in the released network."""
    table = _Table(classes)
    for stage in ([(3, 1)], [(3, 2)], [(3, 4), (1, 2), (3, 4)]):
        table.convs(*[(size, times * width) for size, times in stage])
        table.add(MaxPool())
    top = [(3, 8), (1, 4), (3, 8), (3, 16), (3, 8), (3, 16)]
    table.convs(*[(size, times * width) for size, times in top])
    released = [(3.638, 5.409), (3.281, 4.764)]  # for 80×240
    table.head(Head(kind="region", anchors=_scaled(released, spec.width / 240, spec.height / 80)))
    return table.layers


def fast_ocr_layers(spec: InputSpec, classes: int, width: int) -> list[Layer]:
    # No anchors are published. These are shares of a crop: the characters of tight one-row
    # crops on the coarse grid; those of loose crops, narrow ones and two rows on the fine one.
    coarse = [(0.11, 0.75), (0.15, 0.6), (0.2, 0.4)]
    fine = [(0.05, 0.55), (0.09, 0.5), (0.1, 0.3)]
    table = _Table(classes)
    for times in (1, 2, 4):
        table.conv(3, times * width)
        table.add(MaxPool())
    stride_8 = table.conv(3, 8 * width)
    table.convs((1, 4 * width), (3, 8 * width))
    table.add(MaxPool())
    stride_16 = table.convs((3, 16 * width), (1, 8 * width))
    table.conv(3, 16 * width)
    table.head(Head(kind="yolo", anchors=_scaled(coarse, spec.width, spec.height)))
    table.route(stride_16)
    table.conv(1, 8 * width)
    table.route(table.add(Upsample()), stride_8)
    table.conv(3, 16 * width)
    table.head(Head(kind="yolo", anchors=_scaled(fine, spec.width, spec.height)))
    return table.layers


def yolov4_layers(classes: int) -> list[Layer]:
    table = _Table(classes)
    table.activation = "mish"
    table.conv(3, 32)
    stages = [(64, 1), (128, 2), (256, 8), (512, 8), (1024, 4)]
    *_, stride_8, stride_16, _ = [_csp_stage(table, width, pairs) for width, pairs in stages]

    table.activation = "leaky"
    pyramid = [table.convs((1, 512), (3, 1024), (1, 512))]
    for size in (5, 9, 13):
        table.route(pyramid[0])
        pyramid.append(table.add(MaxPool(size=size, stride=1)))
    table.route(*reversed(pyramid))
    coarse = table.convs((1, 512), (3, 1024), (1, 512))
    middle = _top_down(table, stride_16, 256)
    level = _top_down(table, stride_8, 128)

    heads = [
        (128, None, 1.2, ((12, 16), (19, 36), (40, 28))),
        (256, middle, 1.1, ((36, 75), (76, 55), (72, 146))),
        (512, coarse, 1.05, ((142, 110), (192, 243), (459, 401))),
    ]
    for width, lateral, scale_x_y, anchors in heads:
        if lateral is not None:
            table.route(level)
            table.route(table.conv(3, width, stride=2), lateral)
            level = _five(table, width)
        table.conv(3, 2 * width)
        table.head(Head(kind="yolo", anchors=anchors, scale_x_y=scale_x_y))
    return table.layers


def _csp_stage(table: _Table, width: int, pairs: int) -> int:
    branch = max(width // 2, 64)  # the first stage is not halved
    entry = table.conv(3, width, stride=2)
    bypass = table.conv(1, branch)
    table.route(entry)
    main = table.conv(1, branch)
    for _ in range(pairs):
        table.convs((1, width // 2), (3, branch))
        main = table.add(Shortcut(source=main))
    table.route(table.conv(1, branch), bypass)
    return table.conv(1, width)


def _top_down(table: _Table, lateral: int, width: int) -> int:
    table.conv(1, width)
    upsampled = table.add(Upsample())
    table.route(lateral)
    table.route(table.conv(1, width), upsampled)
    return _five(table, width)


def _five(table: _Table, width: int) -> int:
    return table.convs((1, width), (3, 2 * width), (1, width), (3, 2 * width), (1, width))
