"""The files that a device needs, and the names by which its jobs know them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lprbench.bench.staging import ImageStore
from lprbench.deploy.recipe import Part
from lprbench.device.control.agent import IMAGES
from lprbench.files import seal


class Shipment:
    """Names on a device come from hashes: they are ASCII, and a changed file gets a new one."""

    def __init__(self, store: ImageStore, in_place: bool) -> None:
        """`in_place` is for this machine, which reads the files where they are."""
        self._store, self._in_place = store, in_place
        self._listed: set[str] = set()
        self.files: dict[str, Path] = {}

    def add_images(self, names: Sequence[str]) -> str:
        """The name of their list."""
        listing = self._store.add_list(names)
        if not self._in_place and listing not in self._listed:
            self._listed.add(listing)
            for name in filter(None, [*names, listing]):
                self.files[f"{IMAGES}/{name}"] = self._store.folder / name
        return listing

    def add_part(self, part: Part, folder: Path) -> dict[str, Any]:
        """The part as a job has it, with the path of its file on the device."""
        path = str((folder / part.file).resolve())
        if not self._in_place:
            key = seal(sorted(part.files.values()))[:32]
            # A runtime finds a companion by the stem that it shares with the main file.
            names = {name: f"models/{key}/model{Path(name).suffix}" for name in part.files}
            self.files |= {there: folder / name for name, there in names.items()}
            path = names[part.file]
        return part.model_dump(mode="json") | {"file": path}
