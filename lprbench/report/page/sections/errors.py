"""How readings went wrong. The plates themselves are shown only on request."""

import io
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PIL import Image

from lprbench.analysis.error_analysis import analyse_errors
from lprbench.analysis.error_schema import DatasetErrors, ErrorAnalysis, GalleryPlate
from lprbench.analysis.error_scope import Scope
from lprbench.data.records import Dataset
from lprbench.errors import InputError
from lprbench.report.error_tables import error_tables
from lprbench.report.page.blocks import Block, Chart, Gallery, Group, Section, Tile
from lprbench.report.page.runs import Run, Runs
from lprbench.report.plate_pictures import plate_pictures, plates_not_in
from lprbench.report.sweep_chart import draw_sweep
from lprbench.results.schema import PlateColumns

_HINT = "Give a result that is not redacted, of trained readers on labelled plates."
_GALLERY_PLATES = 12
_LARGEST_PICTURE = (400, 200)

_Source = tuple[Dataset, PlateColumns]


def errors_section(runs: Runs, plates: bool, datasets: Sequence[Dataset]) -> Section:
    sources = {run.name: _sources(run, datasets) for run in runs.detailed}
    for dataset in datasets:
        if not any(dataset is used for each in sources.values() for used, _ in each.values()):
            raise InputError(
                f"The dataset {dataset.name} has no gallery: no reader was scored on its plates, "
                "it is given twice, or the result is redacted. Give the folder and the labels "
                "that the run used, or leave it out."
            )
    blocks = runs.each(lambda run: _of_run(run, plates, sources[run.name]))
    if blocks and not datasets:
        texts = "" if plates else "--plates adds a gallery of the worst plates' texts. "
        blocks.append(f"{texts}--dataset PATH shows the worst plates with their pictures.")
    return Section("errors", "Errors", blocks, _HINT)


def _sources(run: Run, datasets: Sequence[Dataset]) -> dict[str, _Source]:
    """By their plates and not by name, since a suite may rename a dataset."""
    tested = ((record.name, record.plates.get("test")) for record in run.result.datasets)
    return {
        name: (dataset, columns)
        for name, columns in tested
        for dataset in datasets
        if columns and columns.truths and not plates_not_in(dataset, columns)
    }


def _of_run(run: Run, plates: bool, sources: dict[str, _Source]) -> Iterator[Block]:
    try:
        analysis = analyse_errors(run.result, Scope(worst=_GALLERY_PLATES))
    except InputError:
        return
    for dataset in analysis.datasets:
        blocks = list(_of_dataset(analysis, dataset, plates, sources.get(dataset.name)))
        yield Group(f"Errors on {dataset.name}", blocks, dataset is analysis.datasets[0])


def _of_dataset(
    analysis: ErrorAnalysis, dataset: DatasetErrors, plates: bool, source: _Source | None
) -> Iterator[Block]:
    heading, *tables = error_tables(analysis, dataset)
    yield from heading.notes
    # Those that list images hold plate texts, and the galleries take their place.
    yield from (table for table in tables if "Image" not in table.columns)
    if dataset.sweep:
        yield Chart("CER against jitter and drift", partial(draw_sweep, dataset))
    if suspected := dataset.suspected_labels:
        yield f"Suspected labels, where most models agree on another text: {len(suspected):,}."
    if not plates:
        return
    for title, all_plates in (("The worst plates", dataset.worst), ("Suspected labels", suspected)):
        if shown := all_plates[:_GALLERY_PLATES]:
            yield Gallery(
                title + f", the first {len(shown)}" * (shown != all_plates), _tiles(shown, source)
            )


def _tiles(plates: Sequence[GalleryPlate], source: _Source | None) -> list[Tile]:
    pictures = plate_pictures(*source, plates) if source else [""] * len(plates)
    return [
        Tile(plate, picture if isinstance(picture, str) else _png(picture))
        for plate, picture in zip(plates, pictures, strict=True)
    ]


def _png(pixels: np.ndarray) -> bytes:
    picture, output = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail(_LARGEST_PICTURE)
    picture.save(output, "png")
    return output.getvalue()
