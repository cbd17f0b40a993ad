import inspect
import json
import os
import random
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lprbench.device.pipeline.vote import STRATEGIES, vote, vote_many
from tests.analysis.definitions import fused_text

confidences = st.sampled_from([0.0, 0.3, 0.6, 1.0])
ballots = st.tuples(st.text("AB가", max_size=4), confidences)
spoken = st.tuples(st.text("AB가", min_size=1, max_size=4), confidences)


def fuse(cast, strategy):
    return vote(*zip(*cast, strict=True), strategy)


@settings(max_examples=400)
@given(st.lists(ballots, min_size=1, max_size=8))
def test_the_vote_follows_the_definitions(cast):
    columns = [np.array(column)[:, None] for column in zip(*cast, strict=True)]
    for strategy in STRATEGIES:
        assert (
            fuse(cast, strategy) == fused_text(cast, strategy) == vote_many(*columns, strategy)[0]
        )


@given(spoken, spoken)
def test_two_members_reduce_to_the_better_or_the_more_confident(better, worse):
    pair = [better, worse]
    assert fuse(pair, "mv-bm") == fuse(pair, "mvcp-bm") == better[0]
    assert fuse(pair, "mv-hc") == fuse(pair, "mvcp-hc") == fuse(pair, "hc")


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("hc", "ABC125"),
        ("mv-bm", "ABC123"),
        ("mv-hc", "ABC124"),
        ("mvcp-bm", "ABC123"),
        ("mvcp-hc", "ABC124"),
    ],
)
def test_the_tie_of_paper_f_section_3_3(strategy, expected):
    # The lone reading is both the best model's and the most confident, yet is not in the tie.
    cast = [("ABC125", 0.99), ("ABC123", 0.8), ("ABC124", 0.1), ("ABC124", 0.9), ("ABC123", 0.8)]
    assert fuse(cast, strategy) == expected


def test_positions_can_spell_a_text_that_nobody_read():
    assert fuse([("XBC", 1), ("AXC", 1), ("ABX", 1)], "mvcp-bm") == "ABC"


def test_the_text_stops_where_the_end_mark_wins():
    cast = [("AXC", 1), ("AYC", 1), ("AZC", 1), ("A", 0), ("A", 0)]
    assert fuse(cast, "mvcp-hc") == "A"


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_members_that_read_nothing_abstain(strategy):
    assert fuse([("", 1), ("", 1), ("AB", 0)], strategy) == "AB"
    assert fuse([("", 1), ("", 1)], strategy) == ""


def test_an_unknown_strategy_is_refused():
    with pytest.raises(ValueError, match="unknown strategy"):
        vote(["A"], [1], "mv")


ON_A_BOARD = """
import json, runpy, sys
vote = runpy.run_path(sys.argv[1])["vote"]
print(json.dumps([vote(*case) for case in json.load(sys.stdin)]))
"""


def test_the_vote_is_the_same_on_a_stock_jetson_nano_s_python():
    python = os.environ.get("LPRBENCH_TEST_PYTHON36_STOCK")
    if not python:
        pytest.skip("LPRBENCH_TEST_PYTHON36_STOCK does not name a Python 3.6 with numpy 1.13")
    rng = random.Random(0)
    texts = ["", "", "A", "AB", "B가", "AB가"]
    casts = [[(rng.choice(texts), rng.random()) for _ in range(1 + n % 6)] for n in range(200)]
    cases = [(cast, strategy) for cast in casts for strategy in STRATEGIES]
    output = subprocess.check_output(
        [python, "-c", ON_A_BOARD, inspect.getfile(vote)],
        input=json.dumps([[*zip(*cast, strict=True), strategy] for cast, strategy in cases]),
        text=True,
    )
    assert json.loads(output) == [fused_text(*case) for case in cases]
