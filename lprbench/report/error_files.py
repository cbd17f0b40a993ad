"""The charts and galleries of an error analysis, as files."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from matplotlib.figure import Figure

from lprbench.analysis.error_schema import DatasetErrors, ErrorAnalysis
from lprbench.data.records import Dataset
from lprbench.files import file_name_part
from lprbench.report.confusion_chart import draw_confusions
from lprbench.report.error_wording import basis
from lprbench.report.fusion_chart import render_figure, shorten
from lprbench.report.gallery import gallery_png
from lprbench.report.plate_pictures import plate_pictures
from lprbench.report.sweep_chart import draw_sweep
from lprbench.results.schema import DatasetRecord, Result

MAX_GALLERY_PLATES = 200


def error_files(
    analysis: ErrorAnalysis, result: Result, sources: Mapping[str, Dataset]
) -> Iterator[tuple[str, bytes]]:
    """Each name with its content. Only the datasets in `sources` get galleries."""
    stems = [file_name_part(dataset.name) for dataset in analysis.datasets]
    if len(set(map(str.casefold, stems))) < len(stems):
        stems = [f"{number}-{stem}" for number, stem in enumerate(stems, start=1)]
    records = {record.name: record for record in result.datasets}
    for stem, dataset in zip(stems, analysis.datasets, strict=True):
        for name, draw in _charts(analysis, dataset):
            for suffix, image in render_figure(draw, ["png", "svg"]).items():
                yield f"{stem}-{name}.{suffix}", image
        if source := sources.get(dataset.name):
            for name, image in _galleries(analysis, dataset, source, records[dataset.name]):
                yield f"{stem}-{name}.png", image


def _charts(
    analysis: ErrorAnalysis, dataset: DatasetErrors
) -> Iterator[tuple[str, Callable[[], Figure]]]:
    if dataset.confusions:
        yield "confusions", partial(draw_confusions, analysis, dataset)
    if dataset.sweep:
        yield "sweep", partial(draw_sweep, dataset)


def _galleries(
    analysis: ErrorAnalysis, dataset: DatasetErrors, source: Dataset, record: DatasetRecord
) -> Iterator[tuple[str, bytes]]:
    columns = record.plates[analysis.split]
    caveat = ". Shown are the labelled boxes, not the detector's" if record.cropped_by else ""
    for name, heading, plates in (
        ("worst", "The worst plates", dataset.worst),
        ("labels", "Suspected labels", dataset.suspected_labels),
    ):
        if shown := plates[:MAX_GALLERY_PLATES]:
            part = f", the first {len(shown)} of {len(plates):,}" if shown != plates else ""
            title = f"{heading} of {shorten(dataset.name)}{part} ({basis(analysis)}){caveat}"
            yield name, gallery_png(title, shown, plate_pictures(source, columns, shown))
