"""A real sshd on loopback, and Pythons that see a board's fixture files as the system's."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from tests.device.boards import write_board

SSHD = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")


@dataclass
class Server:
    folder: Path
    process: subprocess.Popen

    @property
    def home(self):
        return self.folder / "pi's 집"

    @property
    def board_folder(self):
        return self.home / ".cache/lprbench/board"

    def sessions(self):
        return psutil.Process(self.process.pid).children()

    def workers(self):
        """The processes that run in the board's folder, the agent among them."""
        found = psutil.process_iter(["cwd", "status"])
        here = str(self.board_folder)
        return [p for p in found if p.info["cwd"] == here and p.info["status"] != "zombie"]


@contextmanager
def ssh_server(folder, alias):
    """`folder/config` reaches it as `alias`, and as `alias-stranger` without knowing its key."""
    if not SSHD:
        pytest.skip("there is no sshd; .ci/run installs one")
    server = Server(folder, None)
    server.home.mkdir(parents=True)
    for key in ("host", "user"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
        )
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # No locale, a banner that looks like JSON and does not end its line, and a home of its own.
    write_script(
        folder / "login",
        f"export HOME={shlex.quote(str(server.home))} LPRBENCH_LOCK={folder}/lock LC_ALL=C\n"
        f'export PATH={Path(sys.executable).parent}:$PATH\ncd "$HOME"\n'
        """printf '{"event": "welcome"}\\nLast login: never'\n"""
        'exec sh -c "$SSH_ORIGINAL_COMMAND"',
    )
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nPasswordAuthentication no\n"
        f"ForceCommand {folder}/login\n"
    )
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        f"Host {alias}-stranger\n UserKnownHostsFile {folder}/unknown\n"
        f"Host {alias} {alias}-stranger\n HostName 127.0.0.1\n Port {port}\n BatchMode yes\n"
        f" IdentityFile {folder}/user\n IdentitiesOnly yes\n UserKnownHostsFile {folder}/known\n"
    )
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    command = [SSHD, "-D", "-f", folder / "sshd_config", "-E", folder / "log"]
    with subprocess.Popen(command) as server.process:
        log = folder / "log"
        wait_until(lambda: log.exists() and "listening" in log.read_text())
        try:
            yield server
        finally:
            server.process.kill()


def use_servers(servers, folder, monkeypatch):
    """Put an ssh on the PATH that has these servers as its user's whole configuration."""
    (folder / "ssh_config").write_text("".join((s.folder / "config").read_text() for s in servers))
    write_script(folder / "bin/ssh", f'exec {shutil.which("ssh")} -F {folder}/ssh_config "$@"')
    monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")


def patched_python(path, patch, python=sys.executable, setup=""):
    """A Python that runs the code `patch` before any `-m device...`."""
    launcher = path.with_name(f"{path.name}-launcher.py")
    path.parent.mkdir(parents=True, exist_ok=True)
    launcher.write_text(
        f"import runpy, sys\nmodule = sys.argv[2]\n{patch}\n"
        "runpy.run_module(module, run_name='__main__', alter_sys=True)\n",
        encoding="utf-8",
    )
    python, script = shlex.quote(str(python)), shlex.quote(str(launcher))
    return write_script(
        path, f'{setup}\n[ "$1" = -m ] && exec {python} {script} "$@"\nexec {python} "$@"'
    )


def board_python(path, board, files, python=sys.executable, patch=""):
    write_board(board, files)
    patch = f"from device.measure import system_files\nsystem_files.ROOT = '{files}'\n{patch}"
    return patched_python(path, patch, python, f"export PATH={files}/bin:$PATH")


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", encoding="utf-8")
    path.chmod(0o755)
    return path


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def python36(variable="LPRBENCH_TEST_PYTHON36"):
    if variable not in os.environ:
        pytest.skip(f"{variable} does not name a Python 3.6; .ci/run sets one up")
    return os.environ[variable]
