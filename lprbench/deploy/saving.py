"""Writing a recipe folder."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lprbench import device
from lprbench.deploy.recipe import RECIPE_FILE, Recipe, load_recipe
from lprbench.errors import InputError
from lprbench.files import atomic_path, write_atomically


def check_destination(folder: Path, force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder to save the recipe in.")
    if folder.is_dir() and any(folder.iterdir()) and not force:
        raise InputError(f"{folder} is not empty. Choose another folder, or add --force.")


def write_recipe(recipe: Recipe, sources: Mapping[str, Path | bytes], folder: Path) -> None:
    """`sources` has each of the recipe's files. Of what is there, only an older recipe goes."""
    older = {}
    with suppress(InputError):
        older = load_recipe(folder).files
    for name in recipe.files:
        _put(sources[name], folder / name)
    write_atomically(folder / RECIPE_FILE, recipe.model_dump_json(indent=1) + "\n")
    for name in older.keys() - recipe.files.keys():
        (folder / name).unlink()


def add_device_code(folder: Path) -> None:
    """With it, the folder runs on a board that has only numpy, OpenCV and the runtime."""
    package = Path(device.__file__).parent
    for path in package.rglob("*.py"):
        _put(path, folder / "device" / path.relative_to(package))


def _put(source: Path | bytes, path: Path) -> None:
    if isinstance(source, bytes):
        write_atomically(path, source)
    else:
        with atomic_path(path) as scratch:
            shutil.copyfile(source, scratch)
