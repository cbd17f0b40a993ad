import pytest

from lprbench.analysis.result_pool import pool_from_result
from lprbench.errors import InputError
from tests.analysis.samples import TRUTHS, entry, result_of

WRONG = ["X"] * 4


def test_a_model_votes_once_through_its_fastest_ok_entry():
    result = result_of(
        entry("a", TRUTHS, ms=3, runtime="torch"),
        entry("a", WRONG, ms=2, precision="fp16"),
        entry("a", TRUTHS, ms=1, precision="int8", status="failed"),
    )
    pool = pool_from_result(result)
    assert [(m.precision, m.latency_ms) for m in pool.members] == [("fp16", 2)]
    assert pool.plate_sets[0].texts == [WRONG]
    assert pool_from_result(result, runtime="torch").plate_sets[0].texts == [TRUTHS]
    assert pool_from_result(result, precision="fp32").members[0].runtime == "torch"
    with pytest.raises(InputError, match="Did you mean 'torch'"):
        pool_from_result(result, runtime="pytorch")


def test_checkpoints_of_one_model_stay_apart():
    result = result_of(entry("a", TRUTHS, label="a#1"), entry("a", TRUTHS, label="a#2"))
    assert [member.name for member in pool_from_result(result).members] == ["a#1", "a#2"]


def test_models_that_cannot_join_are_listed_with_the_reason():
    whole = entry("whole", TRUTHS)
    whole["readings"]["road"] = whole["readings"]["lot"]
    result = result_of(
        whole,
        entry("partial", TRUTHS),
        entry("raw", TRUTHS, trained=False),
        entry("broken", TRUTHS, status="failed"),
        entry("redacted", TRUTHS, readings={}),
        entry("elsewhere", TRUTHS, runtime="torch"),
        entry("detector", TRUTHS, task="detection"),
    )
    pool = pool_from_result(result, runtime="onnxruntime")
    assert [member.name for member in pool.members] == ["whole"]
    assert pool.left_out == {
        "partial": "it did not read every dataset",
        "raw": "its weights are untrained",
        "broken": "it failed or was unsupported",
        "redacted": "the result holds none of its readings",
        "elsewhere": "it has no onnxruntime entry",
    }


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        (("intra", "cross"), "intra"),
        (("intra", None), "intra"),
        (("cross", "cross"), "cross"),
        (("cross", None), None),
    ],
)
def test_a_set_is_cross_only_if_no_member_can_have_seen_it(roles, expected):
    result = result_of(entry("a", TRUTHS, role=roles[0]), entry("b", TRUTHS, role=roles[1]))
    assert pool_from_result(result).plate_sets[0].role == expected
