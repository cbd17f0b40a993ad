"""Finds training plates among those that are to judge the weights."""

from collections.abc import Iterable, Iterator, Mapping

from lprbench.data.records import Sample
from lprbench.training.sources import LabelledSource


def overlap_notes(
    sources: Iterable[LabelledSource], judges: Mapping[str, Iterable[Sample]]
) -> Iterator[str]:
    """Texts are compared, since a copy or a crop of an image rarely keeps its name."""
    learnt = {s.name: set(_texts(item.sample for item in s.items)) for s in sources}
    for title, samples in judges.items():
        texts = _texts(samples)
        for name, known in learnt.items():
            if count := sum(text in known for text in texts):
                yield (
                    f"{count:,} of the {len(texts):,} {title} also appear, by their text, among "
                    f"the training plates of {name}. Scores on them will be too high."
                )


def _texts(samples: Iterable[Sample]) -> list[str]:
    return [plate.text for sample in samples for plate in sample.plates if plate.text]
