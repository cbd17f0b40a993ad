"""The part of `lprbench fuse` that searches, shows the answer and saves it. It imports freely."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import typer

from lprbench.analysis.answer_recipe import recipe_of
from lprbench.analysis.search_schema import Answer, FleetSearch, Search
from lprbench.cli.fuse_files import publish, remarks_on
from lprbench.cli.terminal import say, show_table, warn
from lprbench.deploy.recipe import Recipe
from lprbench.deploy.saving import write_recipe
from lprbench.files import file_name_part
from lprbench.report.frontier_chart import draw_fleet, draw_frontier
from lprbench.report.frontier_tables import frontier_table
from lprbench.report.frontier_wording import answer_line, device_names, grounds, summary
from lprbench.results.schema import Result


@dataclass(frozen=True)
class Saving:
    folder: Path
    artefacts: Path
    one_graph: bool


def publish_search(found: Search | FleetSearch, path: Path, as_json: bool) -> None:
    if isinstance(found, Search):
        draw = partial(draw_frontier, found)
        publish(found, draw, partial(_show, found), remarks_on(found), path, as_json)
        return
    remarks = [
        f"{name}: {remark}"
        for name, search in zip(device_names(found), found.devices, strict=True)
        for remark in remarks_on(search)
    ]
    show = partial(_show_fleet, found)
    publish(found, partial(draw_fleet, found), show, [*remarks, *found.notes], path, as_json)


def save_answer(
    found: Search | FleetSearch, results: Sequence[Result], saving: Saving, as_json: bool
) -> None:
    """The common ensemble of several devices gets a folder for each."""
    if isinstance(found, Search):
        answers = {saving.folder: found.answer}
    else:
        names = [file_name_part(name) for name in device_names(found)]
        if len({name.lower() for name in names}) < len(names):
            names = [f"{number}-{name}" for number, name in enumerate(names, start=1)]
        answers = {saving.folder / n: each for n, each in zip(names, found.common, strict=True)}
    if any(answer.unmet for answer in answers.values()):
        warn("Nothing fits, so nothing was saved. Loosen the limits to those of the nearest.")
        raise typer.Exit(1)
    # All files are found before any is written.
    recipes = [
        _recipe(answer, result, folder, saving)
        for (folder, answer), result in zip(answers.items(), results, strict=True)
    ]
    for folder, (recipe, sources) in zip(answers, recipes, strict=True):
        write_recipe(recipe, sources, folder, with_device_code=True)
        (warn if as_json else say)(f"Saved. Measure it with: {_measuring(recipe, folder)}")
    if saving.one_graph:
        warn("One graph runs every member on every plate, so the predicted costs do not apply.")


def _measuring(recipe: Recipe, folder: Path) -> str:
    """The prediction holds for the members' own threads, and for plates like the run's."""
    # A bare `default` would name the shipped recipe.
    path = shlex.quote(os.path.join(os.curdir, folder))
    return f"lprbench run --recipe {path} --threads {recipe.fusion.member_threads} --dataset PLATES"


def _recipe(
    answer: Answer, result: Result, folder: Path, saving: Saving
) -> tuple[Recipe, Mapping[str, Path | bytes]]:
    recipe, sources = recipe_of(answer, result, saving.artefacts, folder.resolve().name)
    if not saving.one_graph:
        return recipe, sources
    from lprbench.deploy.one_graph import join_members

    return join_members(recipe, sources)


def _show(search: Search) -> None:
    show_table(*frontier_table(search))
    say("")
    for line in summary(search):
        say(line)
    say("")
    _show_answer(search.answer, search)


def _show_fleet(fleet: FleetSearch) -> None:
    for search in fleet.devices:
        _show(search)
    say("")
    say("One ensemble for all devices")
    for name, answer, search in zip(device_names(fleet), fleet.common, fleet.devices, strict=True):
        _show_answer(answer, search, f"On {name}. ", any(each.unmet for each in fleet.common))


def _show_answer(
    answer: Answer, search: Search, prefix: str = "", unmet_elsewhere: bool = False
) -> None:
    say(prefix + answer_line(answer, search.question, unmet_elsewhere))
    for line in grounds(answer, search):
        say(f"  {line}")
