from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lprbench.data.records import Plate, Sample
from lprbench.data.synth.generator import Generator
from lprbench.data.synth.spec import SynthSpec
from lprbench.models.contract import InputSpec
from lprbench.training.batches import Batches, Rota
from lprbench.training.recipe import Augmentation
from lprbench.training.sources import Item, LabelledSource, SyntheticSource

SPEC = InputSpec(height=40, width=40, resize="letterbox")


def source(letter, count):
    plates = [Plate(f"{letter}{n}", character_boxes=((2, 1, 8, 9),)) for n in range(count)]
    image = np.random.default_rng(0).integers(0, 256, (10, 20, 3), np.uint8)
    items = [Item(Sample(plate.text, lambda: image, (plate,)), plate) for plate in plates]
    return LabelledSource(letter, 1, items, Augmentation(brightness=0.5))


@given(st.lists(st.floats(0.1, 10), min_size=1, max_size=6))
def test_sources_get_their_shares_and_count_their_turns(weights):
    rota = Rota(weights)
    turns = [rota[position] for position in range(2500)]

    for index, weight in enumerate(weights):
        numbers = [number for whose, number in turns if whose == index]
        assert numbers == list(range(len(numbers)))
        assert len(numbers) / 2500 == pytest.approx(weight / sum(weights), abs=0.005)


def test_a_small_set_is_drawn_as_often_as_a_large_one_and_no_plate_is_missed():
    texts = Batches([source("A", 4), source("B", 40)], SPEC, 0, 80, range(80))[0].texts

    assert Counter(texts) == {f"A{n}": 10 for n in range(4)} | {f"B{n}": 1 for n in range(40)}


def test_processes_share_out_the_batch_that_one_would_get():
    def batch(places, seed=0):
        return Batches([source("A", 30)], SPEC, seed, 8, places)[5]

    halves = torch.cat([batch(range(4)).images, batch(range(4, 8)).images])

    assert torch.equal(halves, batch(range(8)).images)
    assert batch(range(8), seed=1).texts != batch(range(8)).texts


def test_boxes_are_given_in_input_pixels():
    assert Batches([source("A", 1)], SPEC, 0, 1, range(1))[0].boxes[0].tolist() == [[4, 12, 16, 28]]


def test_synthetic_plates_never_repeat_and_misfits_are_passed_over():
    def misfit(text):
        return "is too long" if len(text) > 6 else None

    synthetic = SyntheticSource(1, Generator(SynthSpec(), "train"), False, misfit)
    texts = [synthetic.draw(seed, number).text for seed in (0, 1) for number in range(20)]

    assert len(set(texts)) == 40
    assert max(map(len, texts)) == 6
