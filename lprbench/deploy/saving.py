"""Writing a recipe folder."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lprbench import device
from lprbench.deploy.recipe import RECIPE_FILE, Recipe, is_intact, read_recipe
from lprbench.errors import InputError
from lprbench.files import atomic_path, write_atomically


def check_destination(folder: Path, force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder to save the recipe in.")
    if folder.is_dir() and any(folder.iterdir()) and not force:
        raise InputError(f"{folder} is not empty. Choose another folder, or add --force.")


def write_recipe(
    recipe: Recipe,
    sources: Mapping[str, Path | bytes],
    folder: Path,
    with_device_code: bool = False,
) -> None:
    """`sources` has each of the recipe's files. Of what is there, only an older recipe goes.

    With the device's code, the folder runs on a board that has only numpy, OpenCV and the runtime.
    """
    code = _device_code() if with_device_code else {}
    contents = {name: sources[name] for name in recipe.files} | code
    contents[RECIPE_FILE] = f"{recipe.model_dump_json(indent=1)}\n".encode()
    older: dict[str, str] = {}
    with suppress(InputError):
        older = read_recipe(folder).files
    replaceable = {RECIPE_FILE, *older, *code} if older else set()
    for name in sorted(contents.keys() - replaceable):
        if (folder / name).exists() and not _holds(folder / name, contents[name]):
            raise InputError(
                f"Saving would replace {folder / name}, which is no part of a recipe. "
                "Move it, or choose another folder."
            )
    for name, source in contents.items():
        _put(source, folder / name)
    for name in older.keys() - recipe.files.keys():
        if is_intact(folder / name, older[name]):
            (folder / name).unlink()


def _device_code() -> dict[str, Path]:
    package = Path(device.__file__).parent
    return {str(path.relative_to(package.parent)): path for path in package.rglob("*.py")}


def _holds(path: Path, source: Path | bytes) -> bool:
    """As after a save that was cut short."""
    content = source if isinstance(source, bytes) else source.read_bytes()
    return path.is_file() and path.read_bytes() == content


def _put(source: Path | bytes, path: Path) -> None:
    if isinstance(source, bytes):
        write_atomically(path, source)
    else:
        with atomic_path(path) as scratch:
            shutil.copyfile(source, scratch)
