"""A board is a platform together with the way to reach it."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lprbench.bench.platform import Platform, load_platform, local_python
from lprbench.errors import InputError
from lprbench.results.schema import PlatformRecord

Connection = Literal["local", "ssh", "bundle"]


@dataclass(frozen=True)
class Board:
    platform: Platform
    label: str
    connection: Connection
    python: str | None
    """None leaves the choice to the board."""
    host: str | None = None

    @property
    def is_local(self) -> bool:
        return self.connection == "local"

    def record(self, machine: dict[str, Any]) -> PlatformRecord:
        """The machine under this board's label, which only the right hardware may bear."""
        name = self.platform.name
        if fault := self.platform.hardware.fault(machine):
            if not self.is_local:
                raise InputError(
                    f"{self.host} is no {name}: {fault}. Name its own platform, or another host."
                )
            raise InputError(
                f"This machine is no {name}: {fault}. Run lprbench on that hardware itself (it "
                "needs Python 3.11), add --host to reach it over SSH, or take it a folder from "
                f"'lprbench bundle --platform {name}'."
            )
        return describe_platform(name, self.label, self.connection, machine)


def describe_platform(
    name: str, label: str, connection: Connection, machine: dict[str, Any]
) -> PlatformRecord:
    facts = {key: machine.get(key) for key in PlatformRecord.model_fields.keys() & machine.keys()}
    return PlatformRecord(**facts | {"name": name, "label": label, "connection": connection})


def choose_boards(
    platforms: Sequence[str], hosts: Sequence[str], python: str | None = None
) -> list[Board]:
    """Each host is `TARGET` or `PLATFORM=TARGET`. A platform with no host is this machine."""
    remote = [_split_host(host, platforms) for host in hosts]
    targets = Counter(target for _, target in remote)
    if repeated := [target for target, count in targets.items() if count > 1]:
        raise InputError(f"--host names {repeated[0]} twice. Run its platforms one by one.")
    reached = {name for name, _ in remote}
    local = [name for name in dict.fromkeys(platforms) if name not in reached]
    pairs: list[tuple[str, str | None]] = [*((name, None) for name in local), *remote]
    boards: list[Board] = []
    for name, target in pairs or [("local", None)]:
        platform = load_platform(name, local=target is None)
        namesakes = sum(board.platform.name == platform.name for board in boards)
        label = f"{platform.name}-{namesakes + 1}" if namesakes else platform.name
        if target is None:
            here = python and local_python(python, Path.cwd())
            boards.append(
                Board(platform, label, "local", here or platform.python or sys.executable)
            )
        else:
            boards.append(Board(platform, label, "ssh", python or platform.python, target))
    return boards


def bundled_board(platform_name: str, python: str | None = None) -> Board:
    _require_portable(platform_name)
    platform = load_platform(platform_name, local=False)
    return Board(platform, platform.name, "bundle", python or platform.python)


def _split_host(host: str, platforms: Sequence[str]) -> tuple[str, str]:
    name, _, target = host.rpartition("=")
    # ssh would take a leading dash for an option, and some options run commands.
    if host.startswith("-") or not re.fullmatch(r"[^\s-]\S*", target):
        raise InputError(
            f"--host '{host}' is not an SSH target. Give USER@HOST or a name from your SSH "
            "configuration, which is also the place for ports and options."
        )
    if not name and len(set(platforms)) > 1:
        raise InputError(f"--host {host} could be any of the platforms. Write PLATFORM={host}.")
    name = name or next(iter(platforms), "cpu")
    _require_portable(name)
    return name, target


def _require_portable(name: str) -> None:
    if name == "local":
        raise InputError("The platform 'local' is this machine. For another's CPU, choose 'cpu'.")
