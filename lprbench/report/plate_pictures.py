"""The pictures of a result's plates, from the dataset that it was run on."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lprbench.analysis.error_schema import GalleryPlate
from lprbench.data.images import UnreadableImage, crop_plate, read_image
from lprbench.data.records import Dataset
from lprbench.results.schema import PlateColumns


def plates_not_in(dataset: Dataset, columns: PlateColumns) -> list[tuple[str, str]]:
    """The image and text of each. The dataset may hold more, as after `--limit`, under any name."""
    held = Counter(
        (s.name, plate.text) for s in dataset.samples for plate in s.plates if plate.text
    )
    return list(Counter(zip(columns.images, columns.truths, strict=True)) - held)


def plate_pictures(
    dataset: Dataset, columns: PlateColumns, plates: Sequence[GalleryPlate]
) -> list[np.ndarray | str]:
    """Each plate's labelled box, or why it cannot be shown. `plates_not_in` must find none."""
    samples = {sample.name: sample for sample in dataset.samples}
    keys = list(zip(columns.images, columns.truths, strict=True))
    pictures: list[np.ndarray | str] = []
    for plate in plates:
        image, truth = key = keys[plate.index]
        # One image may show a text twice, as on a lorry and its trailer.
        namesakes = [each for each in samples[image].plates if each.text == truth]
        try:
            pixels = read_image(samples[image])
            pictures.append(crop_plate(pixels, namesakes[keys[: plate.index].count(key)]).copy())
        except UnreadableImage as error:
            pictures.append(error.reason)
    return pictures
