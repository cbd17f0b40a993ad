"""Small datasets and suites for tests that run whole commands."""

import json

import yaml
from PIL import Image

from lprbench.data.synth.generator import Generator
from lprbench.data.synth.spec import SynthSpec


def write_crops(folder, count=6, split="test"):
    """An annotations.csv folder of synthetic crops. Gives their texts."""
    folder.mkdir(parents=True)
    generator = Generator(SynthSpec(framings={"tight": 1}, two_rows=0), split)
    rows = ["image_path,plate_text"]
    for index in range(count):
        image, (plate,) = generator.render(index)
        Image.fromarray(image).save(folder / f"{index}.png")
        rows.append(f"{index}.png,{plate.text}")
    (folder / "annotations.csv").write_text("\n".join(rows) + "\n")
    return [row.split(",")[1] for row in rows[1:]]


def write_brief_suite(path, **keys):
    """A suite that times almost nothing."""
    timing = {"warmup_s": 0, "measure_s": 0, "min_iterations": 3, "processes": 1, "energy_s": 0}
    defaults = {"models": ["crnn-mini"], "leave_out": ["tflite", "openvino", "int8"]}
    path.write_text(yaml.safe_dump(defaults | {"timing": timing, "threads": 1} | keys))
    return path


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))
