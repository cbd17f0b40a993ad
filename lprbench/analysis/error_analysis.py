"""From a result to the analysis of its errors."""

from lprbench.analysis.box_stability import box_stability
from lprbench.analysis.error_schema import DatasetErrors, ErrorAnalysis, PipelineErrors, SweepCurve
from lprbench.analysis.error_scope import Scope, fastest_of_each
from lprbench.analysis.error_types import tally
from lprbench.analysis.reading_errors import add_reading_errors, subject
from lprbench.analysis.suspected_labels import Column
from lprbench.analysis.temporal_failures import temporal_failures
from lprbench.data.jitter import SIZE_NOTE_START, size_note
from lprbench.errors import InputError
from lprbench.results.matching import match_sightings
from lprbench.results.pipeline import FrameLabels, Vote
from lprbench.results.schema import DatasetRecord, Entry, Result, SweepPoint
from lprbench.results.voted_texts import voted_texts


def analyse_errors(result: Result, scope: Scope, source: str = "The result") -> ErrorAnalysis:
    """Raises InputError, which names `source`, where there is nothing to analyse."""
    if result.redacted:
        raise InputError(
            f"{source} is redacted, so its characters are stand-ins and its errors cannot be "
            "analysed. Give the original result."
        )
    usable = (entry for entry in result.entries if entry.trained and entry.status == "ok")
    entries = [entry for entry in usable if entry.readings or entry.sightings]
    scope.check_names(entries, source)
    analysed = (_dataset_errors(record, entries, scope, source) for record in result.datasets)
    datasets = [each for each in analysed if each.readers or each.pipelines]
    if not datasets:
        fix = "Change the options" if entries else "Run one on a dataset with plate texts"
        raise InputError(
            f"{source} has no readings of {scope.split} plates by a trained model. {fix}."
        )
    return ErrorAnalysis(
        platform=result.platform.title,
        split=scope.split,
        folded=scope.folded,
        datasets=datasets,
        notes=[] if result.complete else ["The run was cut short, so models may be missing."],
    )


def _dataset_errors(
    record: DatasetRecord, entries: list[Entry], scope: Scope, source: str
) -> DatasetErrors:
    name, plates = record.name, record.plates.get(scope.split)
    # Without a pipeline, a result holds no boxes, and only a sweep's note tells their size.
    box_note = next((note for note in record.notes if note.startswith(SIZE_NOTE_START)), None)
    notes = [note for note in record.notes if note != box_note]
    found = DatasetErrors(name=name, notes=notes, box_note=box_note)
    readers = [entry for entry in entries if scope.split in entry.readings.get(name, {})]
    if plates and plates.truths and (shown := fastest_of_each(filter(scope.holds, readers))):
        plates = plates.model_copy(update={"truths": list(map(scope.form, plates.truths))})
        checkers = [_column(entry, name, scope) for entry in fastest_of_each(readers)]
        columns = [_column(entry, name, scope) for entry in shown]
        add_reading_errors(found, plates, checkers, columns, scope.worst)
    if scope.split == "test":
        swept = (entry for entry in readers if scope.holds(entry) and entry.sweep.get(name))
        found.sweep = [_curve(entry, name) for entry in fastest_of_each(swept)]
    if scope.split == "test" and (labels := record.frames):
        ran = (entry for entry in entries if name in entry.sightings and scope.holds(entry))
        found.pipelines = [_pipeline_errors(entry, name, labels, scope, source) for entry in ran]
        if boxes := [box for box, text in zip(labels.boxes, labels.truths, strict=True) if text]:
            found.box_note = size_note(boxes)
    return found


def _column(entry: Entry, dataset: str, scope: Scope) -> Column:
    readings = entry.readings[dataset][scope.split]
    scores = (entry.accuracy if scope.split == "test" else entry.validation_accuracy) or {}
    lacks_characters = dataset in scores and scores[dataset].out_of_alphabet > 0
    texts = list(map(scope.form, readings.texts)) if scope.folded else readings.texts
    return Column(entry, texts, readings.confidences, lacks_characters)


def _curve(entry: Entry, dataset: str) -> SweepCurve:
    points = list(entry.sweep[dataset])
    if own := (entry.accuracy or {}).get(dataset):
        figures = own.model_dump(include={"n", "cer", "recognition_rate"})
        points += [SweepPoint(kind=kind, pixels=0, **figures) for kind in {p.kind for p in points}]
    points.sort(key=lambda point: (point.kind != "jitter", point.pixels))
    return SweepCurve(**subject(entry), points=points)


def _pipeline_errors(
    entry: Entry, dataset: str, labels: FrameLabels, scope: Scope, source: str
) -> PipelineErrors:
    sightings = entry.sightings[dataset]
    if max(sightings.frames, default=-1) >= len(labels.images):
        raise InputError(
            f"{source}: the boxes of {entry.label} do not match the frames of {dataset}. "
            "The file was changed; use the original, or rerun."
        )
    scores = (entry.pipeline or {}).get(dataset)
    votes: list[Vote] = list(scores.voting) if scores and scores.voting else ["none"]
    voted, by_vote = voted_texts(labels, sightings), {}
    for vote in votes:
        pairs = zip(voted.truths, voted.texts[vote], strict=True)
        read = ((scope.form(truth), scope.form(text), None) for truth, text in pairs if text)
        by_vote[vote], _ = tally(read, voted.texts[vote].count(""))
    found = PipelineErrors(**subject(entry), by_vote=by_vote)
    if len(set(labels.sequences)) < len(labels.sequences):
        matches = match_sightings(labels, sightings)
        found.failures = temporal_failures(labels, sightings, matches, scope.form)
        if not labels.clips:
            found.stability = box_stability(labels, sightings, matches, scope.form)
    return found
