"""Measures one entry once: `python -m device.worker < JOB.json`.

The job names what to open, and lists of image files. The worker answers with one JSON object a
line: `alive`, `measured` or `soaked`, `described`, `raw`, `energy`, `outputs`, and last `done`,
`unsupported` or `error`.
"""

import base64
import ctypes
import itertools
import json
import os
import signal
import sys
import time
import traceback
from typing import Any, Callable, Dict

import cv2

from .images import listed_images
from .runtimes import adapter_for
from .runtimes.base import TRY_UNSUPPORTED, Unsupported
from .subjects import Subject, build_engines, open_subject
from .trial import Trial

Job = Dict[str, Any]

_OUTPUTS_A_MESSAGE = 256
_HEARTBEATS_A_TIMEOUT = 10
_PR_SET_PDEATHSIG = 1


class Channel:
    def __init__(self, heartbeat_s: float) -> None:
        # Runtimes print as they please, so the real standard output is kept for messages alone.
        self._stream = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
        self._heartbeat_s = heartbeat_s
        self.send("alive")

    def send(self, event: str, **fields: Any) -> None:
        self._stream.write(json.dumps(dict(fields, event=event), allow_nan=False) + "\n")
        self._stream.flush()
        self._last_sent = time.monotonic()

    def keep_alive(self) -> None:
        if time.monotonic() - self._last_sent > self._heartbeat_s:
            self.send("alive")


def serve(opener: Callable[[Job], Subject] = open_subject) -> int:
    if sys.platform == "linux":
        # Even a supervisor that is killed outright leaves no worker behind.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
    job = json.loads(sys.stdin.buffer.read().decode())
    channel = Channel(job["timeout_s"] / _HEARTBEATS_A_TIMEOUT)
    try:
        _work(job, opener, channel)
    except Unsupported as refusal:
        channel.send("unsupported", reason=str(refusal))
        return 1
    except Exception as error:
        traceback.print_exc()
        channel.send("error", reason="{}: {}".format(type(error).__name__, error))
        return 1
    channel.send("done")
    return 0


def _work(job: Job, opener: Callable[[Job], Subject], channel: Channel) -> None:
    cv2.setNumThreads(job["threads"])
    os.environ[TRY_UNSUPPORTED] = "1" if job["try_unsupported"] else ""
    # Imported first, so that the libraries count neither as load time nor as the model's memory.
    for runtime, device in job["adapters"]:
        adapter_for(runtime, device).preload()
    if job.get("only_open"):
        build_engines(job)
        return
    trial = Trial(job, opener, channel.keep_alive)
    if "soak_s" in job:
        channel.send("soaked", **trial.soak(job["soak_s"]))
    else:
        channel.send("measured", **trial.measure())
    if "scored_lists" in job:
        channel.send("described", facts=trial.describe())
        _send_raw_outputs(trial.subject, job["parity_list"], channel)
        channel.send("energy", energy=trial.energy())
        for index, listing in enumerate(job["scored_lists"]):
            _send_answers(trial.subject, listing, index, channel)


def _send_raw_outputs(subject: Subject, listing: str, channel: Channel) -> None:
    for image in listed_images(listing):
        assert image is not None
        (stage,) = subject.stages
        output = stage.infer(stage.preprocess(image)[0]).astype("<f4")
        channel.send("raw", shape=output.shape, data=base64.b64encode(output.tobytes()).decode())


def _send_answers(subject: Subject, listing: str, index: int, channel: Channel) -> None:
    answers = map(subject.answer, subject.follow(listed_images(listing), channel.keep_alive))
    for outputs in iter(lambda: list(itertools.islice(answers, _OUTPUTS_A_MESSAGE)), []):
        channel.send("outputs", list=index, outputs=outputs)


if __name__ == "__main__":
    sys.exit(serve())
