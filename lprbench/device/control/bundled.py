"""Carries out a bundle's jobs on the board. A second start goes on where the first stopped."""

import json
import os
import sys
import time
from typing import Any, Dict, List, NoReturn

from ..identify import mismatch
from .lock import try_lock
from .signals import leave_on_signals
from .supervise import Job, Supervisor, choose_threads, encode, identify_job

JOBS = "jobs.json"
OUTPUT = "output"
MACHINE = os.path.join(OUTPUT, "machine.json")


def output_name(entry: int, round_number: int) -> str:
    return os.path.join(OUTPUT, "{}-{}.jsonl".format(entry, round_number))


def main(folder: str) -> None:
    python = os.path.abspath(sys.argv[1]) if len(sys.argv) > 1 else None
    os.chdir(folder)
    leave_on_signals()
    with open(JOBS, encoding="utf-8") as file:
        order = json.load(file)
    python = python or order["python"]
    machine = _identify(order, python)
    if not try_lock():
        _say("Waiting for another run on this device to end.")
        while not try_lock():
            time.sleep(1)
    stopped, turns = set(), order["turns"]
    for count, turn in enumerate(turns, start=1):
        path = output_name(turn["entry"], turn["round"])
        if turn["entry"] in stopped:
            continue
        # What failed before is tried again, since the user may have installed what it lacked.
        if not os.path.exists(path) or _ending(path)["event"] != "done":
            _say("[{}/{}] {}".format(count, len(turns), turn["title"]))
            _record(choose_threads(dict(turn["job"], python=python), machine), path)
        ending = _ending(path)
        if ending["event"] != "done":
            stopped.add(turn["entry"])
            _say("{}: {}".format(turn["title"], ending.get("reason", ending["event"])))
    _say(
        "Done. Copy the folder '{}' back into the bundle, and run: lprbench collect".format(OUTPUT)
    )


def _identify(order: Dict[str, Any], python: str) -> Dict[str, Any]:
    lines: List[bytes] = []
    if Supervisor(".", lines.append).run(identify_job(python)) != "done":
        _refuse("The worker's Python does not run: {}".format(lines[-1].decode().strip()))
    machine = json.loads(lines[0].decode())["machine"]
    fault = mismatch(order["hardware"], machine)
    if fault:
        _refuse("This is no {}: {}. Run the bundle on that board.".format(order["platform"], fault))
    stamp = {"bundle": order["bundle"], "machine": machine}
    if os.path.exists(MACHINE):
        with open(MACHINE, encoding="utf-8") as file:
            if json.load(file) != stamp:
                _refuse(
                    "'{}' comes from another bundle, machine or power mode. "
                    "Collect it, or move it away.".format(OUTPUT)
                )
    os.makedirs(OUTPUT, exist_ok=True)
    with open(MACHINE, "wb") as file:
        file.write(encode(stamp))
    return machine


def _record(job: Job, path: str) -> None:
    with open(path + ".part", "wb") as file:
        Supervisor(".", file.write).run(job)
        file.flush()
        os.fsync(file.fileno())
    os.replace(path + ".part", path)


def _ending(path: str) -> Dict[str, Any]:
    with open(path, encoding="utf-8") as file:
        return json.loads(file.readlines()[-1])


def _say(line: str) -> None:
    # Python 3.6 without a locale prints only ASCII, and a label may hold anything.
    sys.stderr.write(ascii(line)[1:-1].replace("\\'", "'") + "\n")


def _refuse(message: str) -> NoReturn:
    _say("Error: " + message)
    sys.exit(2)
