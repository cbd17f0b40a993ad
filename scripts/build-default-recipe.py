"""Rebuilds lprbench/deploy/default, the recipe that `Reader()` loads.

    lprbench run --suite reference --runtime onnxruntime --threads 1 --out reference.json \\
        --precision fp32 --precision fp16 --precision int8 \\
        --dataset openalpr-eu --dataset eu-crops --dataset us-crops --dataset br-crops
    lprbench export --model yolov12-n:480x640 --format onnx --precision fp16 --out detector
    python scripts/build-default-recipe.py reference.json exported_models detector/*/*.fp16.onnx

Every committed version of its files stays in the history, so rebuild it seldom.
"""

from pathlib import Path

import typer

from lprbench.analysis.answer_recipe import recipe_of
from lprbench.analysis.search import search_result
from lprbench.analysis.search_schema import Question
from lprbench.deploy.parts import part_of
from lprbench.deploy.recipe import DEFAULT_RECIPE, RECIPE_FILE
from lprbench.deploy.saving import write_recipe
from lprbench.export.manifest import read_intact
from lprbench.files import write_atomically
from lprbench.models.catalogue import resolve_model
from lprbench.report.frontier_wording import answer_line, grounds
from lprbench.results.store import load_result

MAX_BYTES = 12_000_000
# Ten times PP-OCRv6's 28 ms on a Zen 3 core, with a fifth to spare.
MIN_FPS = 430


def main(result_file: Path, artefacts: Path, detector_file: Path) -> None:
    result, detector = load_result(result_file), read_intact(detector_file)
    if detector is None:
        raise SystemExit(f"{detector_file} is not an exported file with its manifest beside it.")
    question = Question(
        runtime="onnxruntime", min_fps=MIN_FPS, max_size_bytes=MAX_BYTES // 2, with_detector=False
    )
    search = search_result(result, question)
    typer.echo("\n".join([answer_line(search.answer, question), *grounds(search.answer, search)]))
    if search.answer.unmet or search.chosen_on.split != "val":
        raise SystemExit("The default must fit its limits, and be chosen on validation plates.")

    recipe, sources = recipe_of(search.answer, result, artefacts, "default")
    spec, model = detector.manifest.contract.input, detector.manifest.model
    label = f"{model}:{spec.height}x{spec.width}"
    recipe.detectors = [part_of(detector.manifest, label, None)]
    sources[detector.manifest.file] = detector.path
    for part in recipe.parts:
        part.provenance = resolve_model(part.label).provenance
    # Its costs were predicted for one machine, and it is shipped to all.
    recipe.predicted = None
    if sum(sources[name].stat().st_size for name in recipe.files) > MAX_BYTES:
        raise SystemExit(f"The recipe is over {MAX_BYTES:,} bytes. Give a smaller detector.")
    write_recipe(recipe, sources, DEFAULT_RECIPE)
    # Without its own tracking settings, it follows the defaults.
    content = recipe.model_dump_json(indent=1, exclude={"tracking"})
    write_atomically(DEFAULT_RECIPE / RECIPE_FILE, content + "\n")


if __name__ == "__main__":
    typer.run(main)
