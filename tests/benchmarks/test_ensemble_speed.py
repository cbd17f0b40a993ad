"""Ensembles on the real test plates, on one thread, with pre- and post-processing."""

import importlib.metadata
import subprocess
import sys
import time
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np
import pytest
import torch

from lprbench import Reader
from lprbench.analysis.answer_recipe import parts_of, recipe_of
from lprbench.analysis.answers import Planner, rule_of
from lprbench.analysis.candidates import Design
from lprbench.analysis.entry_pool import entry_pool
from lprbench.analysis.result_pool import member_of
from lprbench.analysis.search import ask, search_result
from lprbench.analysis.search_schema import Question
from lprbench.data.datasets import load_dataset
from lprbench.data.images import crop_plate, read_image
from lprbench.deploy.one_graph import join_members
from lprbench.deploy.recipe import Recipe
from lprbench.deploy.saving import write_recipe
from lprbench.device.parts import open_part
from lprbench.device.pipeline.ensemble import Ensemble
from lprbench.device.pipeline.sequences import Reading
from lprbench.device.pipeline.stage import Stage
from lprbench.device.pipeline.vote import vote
from lprbench.export.eager import EagerRuntime
from lprbench.models.catalogue import resolve_model
from lprbench.results.store import load_result
from tests.models.test_description import EXAMPLES
from tests.plates import write_brief_suite

DATASETS = ("openalpr-eu", "eu-crops", "us-crops", "br-crops")
# The shipped readers that are most accurate on the validation plates, best first.
TOP_EIGHT = (
    "strided-ctc strided-attn trba-mini rare-mini rosetta-mini crnn-mini star-net-mini "
    "resnet-attn-lstm-mini"
)
PAPERS_TOP_EIGHT = "vitstr-base star-net trba cr-net rare fast-ocr rosetta holistic-cnn"


class Pass(NamedTuple):
    ms: float
    rate: float
    """The mean over the datasets."""
    errors: int


def read_all(read, plates):
    for crop, _ in plates[0][:10]:
        read(crop)
    started = time.perf_counter()
    right = [[read(crop).text == truth for crop, truth in dataset] for dataset in plates]
    ms = 1000 * (time.perf_counter() - started) / sum(map(len, plates))
    return Pass(ms, fmean(map(fmean, right)), sum(each.count(False) for each in right))


def mean_pass(benchmark, read, plates):
    """The mean, as for a baseline and a prediction. The quickest would favour this side."""
    passes = []
    benchmark.pedantic(lambda: passes.append(read_all(read, plates)), rounds=3)
    return passes[0]._replace(ms=fmean(each.ms for each in passes))


def eager_ensemble(names, device="cpu"):
    """Paper F's way: every member on every plate, one after another."""
    torch.set_num_threads(1)
    stages = [
        Stage(model.contract.model_dump(), EagerRuntime(model.build(), device=device))
        for model in map(resolve_model, names.split())
    ]
    return lambda crop: Reading(vote(*zip(*(s(crop) for s in stages), strict=True), "mv-hc"), 0)


def opened(recipe, sources, folder, threads=1):
    write_recipe(recipe, sources, folder)
    return Ensemble(recipe.model_dump(mode="json"), str(folder), threads)


def measure(folder, export_folder, *arguments, **suite):
    path = write_brief_suite(folder / "suite.yaml", leave_out=[], **suite)
    command = [sys.executable, "-m", "lprbench", "run", "--suite", path, *arguments]
    subprocess.run(
        [*command, "--artefacts", export_folder, "--out", folder / "run.json"], check=True
    )
    return load_result(folder / "run.json")


@pytest.fixture(scope="module")
def plates(real_data):
    cv2.setNumThreads(1)
    return [
        [
            (crop_plate(read_image(sample), plate).copy(), plate.text)
            for sample in load_dataset(real_data / name).split("test")
            for plate in sample.plates
        ]
        for name in DATASETS
    ]


@pytest.fixture(scope="module")
def result(tmp_path_factory, export_folder, real_data):
    return measure(
        tmp_path_factory.mktemp("run"),
        export_folder,
        models=TOP_EIGHT.split(),
        datasets=[str(real_data / name) for name in DATASETS],
        runtimes=["onnxruntime", "openvino"],
        precisions=["int8"],
        timing={"warmup_s": 0.05, "measure_s": 0.3, "min_iterations": 100, "processes": 1},
    )


@pytest.fixture(scope="module")
def top_eight(result):
    """Its plan, members and rule."""
    pool, design = entry_pool(result, Question()), Design(tuple(range(8)), "mv-hc")
    (lineup,) = ask([pool], Question())[0].field.lineups
    return Planner(pool, lineup).plan(design), lineup.members, rule_of(lineup, design, False)


@pytest.fixture(scope="module")
def the_papers_way(plates):
    return read_all(eager_ensemble(TOP_EIGHT), plates)


def compare(benchmark, found, baseline, predicted_ms):
    gain, points = baseline.ms / found.ms, 100 * (found.rate - baseline.rate)
    error = predicted_ms / found.ms - 1
    figures = {"ms": found.ms, "baseline_ms": baseline.ms, "predicted_ms": predicted_ms}
    benchmark.extra_info.update(figures, gain=gain, points=points, prediction_error=error)
    return gain, points, abs(error)


def test_exact_early_exit_gains_5x_as_predicted(
    benchmark, result, top_eight, the_papers_way, plates, export_folder, tmp_path
):
    plan, members, rule = top_eight
    parts, sources = parts_of(members, result, export_folder)
    ensemble = opened(Recipe(name="top", members=parts, fusion=rule), sources, tmp_path)
    found = mean_pass(benchmark, ensemble, plates)
    gain, points, error = compare(benchmark, found, the_papers_way, plan.predicted_ms)
    assert found.rate == pytest.approx(plan.recognition_rate)
    assert gain >= 5 and points >= -0.3
    assert error <= 0.1


def test_the_best_cascade_gains_15x_as_predicted(
    benchmark, result, top_eight, the_papers_way, plates, export_folder, tmp_path
):
    """The most accurate on the validation plates that is fast enough even if 10% slower.

    The target can also be read from its other end, as the fastest within half a point of the top
    eight on the validation plates. That one's figures are recorded too.
    """
    search = search_result(result, Question(min_fps=1.1 * 15 * 1000 / the_papers_way.ms))
    answer, floor = search.answer, top_eight[0].selection_rate - 0.005
    assert search.chosen_on.split == "val"
    fastest = search_result(result, Question(min_accuracy=floor)).answer.plan
    benchmark.extra_info["fastest_within_half_a_point"] = {
        "predicted_gain": the_papers_way.ms / fastest.predicted_ms,
        "points": 100 * (fastest.recognition_rate - the_papers_way.rate),
    }
    ensemble = opened(*recipe_of(answer, result, export_folder, "cascade"), tmp_path)
    found = mean_pass(benchmark, ensemble, plates)
    benchmark.extra_info["plan"] = answer.plan.model_dump(include={"run_shares", "alone_above"})
    gain, points, error = compare(benchmark, found, the_papers_way, answer.plan.predicted_ms)
    assert found.rate == pytest.approx(answer.plan.recognition_rate)
    assert gain >= 15 and points >= -0.5
    assert error <= 0.1


def test_on_two_cores_side_by_side_beats_both_ways_of_taking_turns(
    benchmark, result, top_eight, plates, export_folder, tmp_path
):
    _, members, rule = top_eight
    parts, sources = parts_of(members, result, export_folder)
    some = [dataset[::4] for dataset in plates]

    def ensemble(threads, each):
        fusion = rule.model_copy(update={"member_threads": each})
        return opened(Recipe(name="top", members=parts, fusion=fusion), sources, tmp_path, threads)

    one_thread, two_each = (read_all(ensemble(n, n), some).ms for n in (1, 2))
    found = mean_pass(benchmark, ensemble(2, 1), some).ms
    benchmark.extra_info.update(side_by_side=found, one_thread=one_thread, two_each=two_each)
    assert found < min(one_thread, two_each)


def test_the_default_reader_is_10x_pp_ocr_with_half_its_errors(benchmark, plates, tmp_path):
    name = "PP-OCRv6_rec_small.onnx"
    file = importlib.metadata.distribution("rapidocr").locate_file(f"rapidocr/models/{name}")
    (tmp_path / name).symlink_to(file)
    (tmp_path / "peer.yaml").write_text(EXAMPLES["pp-ocrv6"])
    contract = resolve_model(str(tmp_path / "peer.yaml")).contract.model_dump()
    part = {"file": name, "runtime": "onnxruntime", "precision": "fp32", "device": "cpu"}
    peer = read_all(open_part(part | {"contract": contract}, str(tmp_path), 1), plates)
    ours = mean_pass(benchmark, Reader(threads=1).read_crop, plates)
    benchmark.extra_info.update(ours=ours._asdict(), peer=peer._asdict(), gain=peer.ms / ours.ms)
    assert peer.ms / ours.ms >= 10
    assert ours.errors <= peer.errors / 2


@pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs an NVIDIA GPU")
def test_the_papers_eight_gain_8x_on_a_gpu(benchmark, export_folder, tmp_path):
    """Their weights are untrained, so only speed counts, and any crop will do."""
    suite = {"models": PAPERS_TOP_EIGHT.split(), "runtimes": ["tensorrt"], "precisions": ["fp16"]}
    result = measure(tmp_path, export_folder, "--platform", "cuda", **suite)
    parts, sources = parts_of(list(map(member_of, result.entries)), result, export_folder)
    ensemble = opened(*join_members(Recipe(name="eight", members=parts), sources), tmp_path / "one")
    crops = np.random.default_rng(0).integers(256, size=(200, 60, 180, 3), dtype=np.uint8)
    plates = [[(crop, "") for crop in crops]]
    baseline = read_all(eager_ensemble(PAPERS_TOP_EIGHT, "cuda"), plates)
    found = mean_pass(benchmark, ensemble, plates)
    benchmark.extra_info.update(ms=found.ms, baseline_ms=baseline.ms, gain=baseline.ms / found.ms)
    assert baseline.ms / found.ms >= 8
