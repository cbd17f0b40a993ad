"""`lprbench errors`: how a result's readings went wrong."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lprbench.cli.options import Encoding, Layout, require_dataset_for
from lprbench.cli.terminal import say, show_table, warn
from lprbench.errors import InputError
from lprbench.files import file_name_part, refuse_overwrite, unused_path, write_atomically

if TYPE_CHECKING:
    from lprbench.analysis.error_schema import ErrorAnalysis
    from lprbench.analysis.error_scope import Scope
    from lprbench.data.records import Dataset
    from lprbench.results.schema import Result

_DOCUMENT = "errors.json"


def errors(
    source: Annotated[Path, typer.Argument(metavar="RESULT.json", help="A result of a run.")],
    datasets: Annotated[
        list[Path] | None,
        typer.Option(
            "--dataset",
            metavar="PATH",
            help="Data that the run used, for galleries with the plates' pictures. Repeatable.",
        ),
    ] = None,
    layout: Layout = None,
    encoding: Encoding = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="M", help="As the result names it. Repeatable."),
    ] = None,
    runtime: Annotated[str | None, typer.Option(help="Default: each model's fastest.")] = None,
    precision: Annotated[str | None, typer.Option(help="Default: each model's fastest.")] = None,
    split: Annotated[
        Literal["test", "val"], typer.Option(help="Use val if what you find will change a model.")
    ] = "test",
    folded: Annotated[
        bool, typer.Option("--fold-lookalikes", help="Treat O as 0 and I as 1.")
    ] = False,
    worst: Annotated[int, typer.Option(min=0, max=200, help="Plates in each gallery.")] = 12,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Default: the folder NAME-errors beside the result."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace existing files.")] = False,
) -> None:
    """Explain a result's errors: types, confusions, doubtful labels and failures in sequences."""
    from lprbench.analysis.error_analysis import analyse_errors
    from lprbench.analysis.error_scope import Scope
    from lprbench.data.datasets import load_dataset
    from lprbench.report.error_files import error_files
    from lprbench.results.store import load_result

    require_dataset_for(layout, encoding, datasets)
    result = load_result(source)
    folder = _folder(source, out, force)
    scope = Scope(models or (), runtime, precision, split, folded, worst)
    analysis = analyse_errors(result, scope, str(source))
    pictured: dict[str, Dataset] = {}
    unpictured = []
    for path in datasets or ():
        dataset = load_dataset(path, layout, encoding)
        names = _names_in_result(dataset, path, result, scope)
        pictured |= dict.fromkeys(names, dataset)
        if not names:
            unpictured.append(
                f"No reader was scored on {split} plates of {path}: it has no gallery."
            )

    document = analysis.model_dump_json(indent=1) + "\n"
    files = {_DOCUMENT: document.encode(), **dict(error_files(analysis, result, pictured))}
    if not force:
        refuse_overwrite(*(folder / name for name in files))
    for name, content in files.items():
        write_atomically(folder / name, content)
    if as_json:
        typer.echo(document, nl=False)
    else:
        _show(analysis, result, scope)
    for remark in [*unpictured, *_remarks(analysis, bool(pictured))]:
        warn(remark)
    (warn if as_json else say)(f"Wrote {', '.join(files)} in {folder}.")


def _folder(source: Path, out: Path | None, force: bool) -> Path:
    from lprbench.results.folders import result_stem

    if out is None:
        default = source.with_name(f"{file_name_part(result_stem(source))}-errors")
        out = default if force else unused_path(default)
    if not out.is_dir() and (out.exists() or out.suffix.lower() == ".json"):
        raise InputError(f"--out {out} names a file. Give a folder, for the JSON and the charts.")
    if (out / _DOCUMENT).exists() and source.samefile(out / _DOCUMENT):
        raise InputError(f"{source} would be replaced by the analysis. Choose another --out.")
    return out


def _names_in_result(dataset: "Dataset", path: Path, result: "Result", scope: "Scope") -> list[str]:
    """The result's datasets whose plates this one holds. A suite may have renamed them."""
    from lprbench.report.plate_pictures import plates_not_in

    scored = {
        each.name: each.plates[scope.split]
        for each in result.datasets
        if scope.split in each.plates
    }
    absent = {name: plates_not_in(dataset, columns) for name, columns in scored.items()}
    if names := [name for name, plates in absent.items() if not plates]:
        return names
    # The run's own --dataset options must work here, though some name clips or only boxes.
    unscored = {each.name for each in result.datasets} - set(scored)
    has_texts = any(plate.text for sample in dataset.samples for plate in sample.plates)
    if not scored or not has_texts or dataset.name in unscored:
        return []
    nearest = min(absent, key=lambda n: (len(absent[n]) / len(scored[n].truths), n != dataset.name))
    image, truth = absent[nearest][0]
    raise InputError(
        f"{path} is not data that the run's readers were scored on: it has no plate {truth} in "
        f"{image}, as {nearest} had. Give the same folder with the same labels, or rerun."
    )


def _show(analysis: "ErrorAnalysis", result: "Result", scope: "Scope") -> None:
    from lprbench.report.error_tables import error_tables
    from lprbench.report.pipeline_tables import voting_table
    from lprbench.report.table_writers import to_terminal

    chosen = [entry for entry in result.entries if entry.trained and scope.holds(entry)]
    for dataset in analysis.datasets:
        for table in error_tables(analysis, dataset):
            typer.echo(to_terminal(table))
        if dataset.pipelines and (voting := voting_table(result, dataset.name, chosen)):
            show_table(voting[0] + ", not folded" * scope.folded, voting[1])
            say("")


def _remarks(analysis: "ErrorAnalysis", has_pictures: bool) -> list[str]:
    from lprbench.data.synth.fonts import CJK_HINT, font_for

    remarks = list(analysis.notes)
    plates = [plate for each in analysis.datasets for plate in each.worst + each.suspected_labels]
    if plates and not has_pictures:
        remarks.append("A result holds no pictures. For galleries with them, add --dataset PATH.")
    confused = (c.truth + c.read for each in analysis.datasets for c in each.confusions)
    drawn = "".join([*confused, *(plate.truth for plate in plates if has_pictures)])
    if not all(map(font_for, set(drawn))):
        remarks.append(f"Characters without a typeface are drawn as code points. {CJK_HINT}.")
    return remarks
