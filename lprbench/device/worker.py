"""Measures one entry: `python -m device.worker JOB.json`.

The job names an artefact, its contract and lists of image files. The worker answers on standard
output with one JSON object a line: `alive`, `measured`, `raw`, `outputs`, and last `done`,
`unsupported` or `error`. A job with no lists only opens the model, which builds its engine.
"""

import base64
import itertools
import json
import os
import platform
import sys
import time
import traceback
from typing import Any, Callable, Dict, Iterator, List

import cv2
import numpy as np

from .measure.system import peak_memory_bytes, seconds_waited_for_a_core
from .measure.timing import time_stage
from .pipeline.stage import Stage
from .runtimes import open_runtime
from .runtimes.base import Runtime, Unsupported

Job = Dict[str, Any]

# The timing sample stays in memory, and must not swell the peak that is reported.
_TIMING_SAMPLE_BYTES = 8 << 20
_OUTPUTS_A_MESSAGE = 256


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


def open_artefact(job: Job) -> Runtime:
    return open_runtime(
        job["runtime"], job["artefact"], job["threads"], job["precision"], job["device"]
    )


def serve(job_path: str, open_model: Callable[[Job], Runtime] = open_artefact) -> int:
    with open(job_path, encoding="utf-8") as file:
        job = json.load(file)
    channel = Channel(job["heartbeat_s"])
    try:
        cv2.setNumThreads(job["threads"])
        runtime = open_model(job)
        channel.send("alive")
        if "timing_list" in job:
            stage = Stage(job["contract"], runtime)
            _measure(job, stage, runtime, channel)
            _send_raw_outputs(stage, _images(job, job["parity_list"]), channel)
            for index, listing in enumerate(job["scored_lists"]):
                _read_all(stage, _images(job, listing), index, channel)
    except Unsupported as refusal:
        channel.send("unsupported", reason=str(refusal))
        return 1
    except Exception as error:
        traceback.print_exc()
        channel.send("error", reason="{}: {}".format(type(error).__name__, error))
        return 1
    channel.send("done")
    return 0


def _measure(job: Job, stage: Stage, runtime: Runtime, channel: Channel) -> None:
    sample: List[np.ndarray] = []
    for image in _images(job, job["timing_list"]):
        if sample and sum(each.nbytes for each in sample) + image.nbytes > _TIMING_SAMPLE_BYTES:
            break
        sample.append(image)
    stage(sample[0])
    started, waited_before = time.perf_counter(), seconds_waited_for_a_core()
    shares_ms = time_stage(stage, sample, job["timing"], channel.keep_alive)
    elapsed, waited = time.perf_counter() - started, seconds_waited_for_a_core()
    peak = peak_memory_bytes()
    facts = runtime.describe(stage.preprocess(sample[0])[0])
    facts["versions"].update(
        python=platform.python_version(), numpy=np.__version__, opencv=cv2.__version__
    )
    if waited is not None and waited_before is not None:
        threads = facts.get("threads") or job["threads"]
        facts["core_wait_share"] = (waited - waited_before) / elapsed / threads
    channel.send("measured", shares_ms=shares_ms, facts=dict(facts, peak_memory_bytes=peak))


def _send_raw_outputs(stage: Stage, images: Iterator[np.ndarray], channel: Channel) -> None:
    for image in images:
        output = stage.infer(stage.preprocess(image)[0]).astype("<f4")
        channel.send("raw", shape=output.shape, data=base64.b64encode(output.tobytes()).decode())


def _read_all(stage: Stage, images: Iterator[np.ndarray], index: int, channel: Channel) -> None:
    while True:
        outputs = []
        for image in itertools.islice(images, _OUTPUTS_A_MESSAGE):
            output = stage(image)
            outputs.append(output.tolist() if isinstance(output, np.ndarray) else output)
            channel.keep_alive()
        if not outputs:
            return
        channel.send("outputs", list=index, outputs=outputs)


def _images(job: Job, listing: str) -> Iterator[np.ndarray]:
    with open(os.path.join(job["images"], listing), encoding="ascii") as names:
        for name in names:
            yield load_image(os.path.join(job["images"], name.strip()))


def load_image(path: str) -> np.ndarray:
    return decode_image(np.fromfile(path, np.uint8))


def decode_image(encoded: np.ndarray) -> np.ndarray:
    image = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    if image is None:
        raise ValueError("OpenCV cannot decode an image")
    return cv2.cvtColor(image, cv2.COLOR_BGR2RGB)


if __name__ == "__main__":
    sys.exit(serve(sys.argv[1]))
