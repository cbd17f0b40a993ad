import itertools

import cv2
import pytest

from lprbench.data.synth.generator import Generator
from lprbench.data.synth.output import write_folder
from lprbench.data.synth.spec import SynthSpec


@pytest.fixture(autouse=True)
def one_core():
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    yield
    cv2.setNumThreads(threads)


@pytest.mark.parametrize("regions", [("eu", "us"), ("br", "mercosur", "kr", "cn", "tw")])
def test_a_thousand_crops_take_under_a_second(benchmark, regions):
    generator, indices = Generator(SynthSpec(regions=regions), "train"), itertools.count()
    benchmark(lambda: [generator.render(next(indices)) for _ in range(1000)])
    assert benchmark.stats["median"] < 1


def test_a_thousand_crops_are_written_in_under_a_second(benchmark, tmp_path):
    benchmark(write_folder, SynthSpec(), {"train": 1000}, tmp_path, True, lambda: None)
    assert benchmark.stats["median"] < 1


def test_a_hundred_scenes(benchmark):
    generator = Generator(SynthSpec(kind="scenes"), "train")
    scenes = benchmark(lambda: [generator.render(index) for index in range(100)])
    assert all(plates for _, plates in scenes)
