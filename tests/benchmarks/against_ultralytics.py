"""Times our detector and Ultralytics' `predict` in turns, on one core, into figures.json.

It is a process of its own because Ultralytics needs OpenVINO's converter, which lprbench keeps out.
Arguments: our artefact, and the number of frames.
"""

import json
import os
import sys
import time
from pathlib import Path

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false")
# Without this package the converter takes its own stand-in, which sends nothing.
sys.modules["openvino_telemetry"] = None


def their_detector(model):
    """The default OpenVINO export of the same checkpoint, with the same thresholds."""
    import openvino.tools.ovc  # noqa: F401

    from lprbench.models.networks.yolov12 import import_ultralytics

    ultralytics = import_ultralytics()
    from ultralytics.engine.exporter import Exporter

    network = model.build().detector
    network.task, network.args, network.pt_path = "detect", {"data": ""}, "theirs.pt"
    # As `YOLO.export` calls it.
    folder = Exporter(overrides={"format": "openvino", "imgsz": 640, "batch": 1})(model=network)
    return ultralytics.YOLO(folder, task="detect")


def main(artefact, count):
    import cv2
    import numpy as np
    import torch

    from lprbench.data.synth.generator import Generator
    from lprbench.data.synth.spec import SynthSpec
    from lprbench.models.catalogue import resolve_model
    from lprbench.results.detection import score_boxes

    model = resolve_model("yolov12-n")
    yolo, limits = their_detector(model), model.contract.decoder

    from lprbench.deploy.parts import part_of
    from lprbench.device.pipeline.detector import Detector
    from lprbench.export.manifest import read_intact

    part = part_of(read_intact(artefact).manifest, "ours", None).model_dump(mode="json")
    ours = Detector([part], str(artefact.parent), threads=1)

    def theirs(bgr):
        (found,) = yolo.predict(
            bgr, conf=limits.score_threshold, iou=limits.iou_threshold, verbose=False
        )
        return found.boxes.data[:, :5].numpy()

    scenes = Generator(SynthSpec(kind="scenes", scene_width=1280, scene_height=720), "test")
    for detect in (ours, theirs) * 3:
        detect(scenes.render(0)[0])
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    compiled = yolo.predictor.model.ov_compiled_model
    assert compiled.get_property("INFERENCE_NUM_THREADS") == 1
    assert list(compiled.input().shape) == [1, 3, 640, 640]

    labels, boxes, times = [], {"ours": [], "theirs": []}, {"ours": [], "theirs": []}
    for rgb, plates in map(scenes.render, range(count)):
        labels.append(np.array([plate.box for plate in plates]))
        bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
        for name, detect, frame in (("ours", ours, rgb), ("theirs", theirs, bgr)):
            started = time.perf_counter()
            boxes[name].append(detect(frame))
            times[name].append(time.perf_counter() - started)
    figures = {f"{name}_ms": 1000 * np.median(each) for name, each in times.items()}
    figures |= {f"{name}_f1": score_boxes(labels, each).iou_50.f1 for name, each in boxes.items()}
    # OpenVINO computes an FP32 model in BF16 where the processor has it.
    figures["theirs_arithmetic"] = compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()
    Path("figures.json").write_text(json.dumps(figures))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
