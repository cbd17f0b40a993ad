from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.analysis.comparison import compare_results
from lprbench.analysis.gates import Gate
from lprbench.errors import InputError
from tests.analysis.runs import WILD, broken, compared, detector, energy, reader, run_of


def gating(first, other, *gates, **options):
    found = compared(first, other, *gates, **options).gating
    return found.outcome, " ".join(f"{each.outcome}: {each.message}" for each in found.findings)


@pytest.mark.parametrize(
    "gate, first, within, past",
    [
        ("fps:20%", reader(), reader(ms=2.5), reader(ms=2.51)),
        ("latency:20%", reader(), reader(ms=2.4), reader(ms=2.41)),
        ("recognition_rate:5%", *(reader(wrong=range(n)) for n in (100, 110, 111))),
        ("recognition_rate_folded:5%", *(reader(wrong=range(n)) for n in (100, 110, 111))),
        ("cer:1%", *(reader(wrong=range(n)) for n in (0, 12, 13))),
        ("memory:10%", *(reader(peak_memory_bytes=n) for n in (100, 110, 111))),
        ("energy:10%", *(reader(energy=energy(n)) for n in (1, 1.1, 1.11))),
        ("f1:2%", *map(detector, (0.5, 0.48, 0.479))),
    ],
)
def test_a_gate_holds_at_its_tolerance_and_lets_gains_pass(gate, first, within, past):
    assert gating(run_of(first), run_of(within), gate) == ("passed", "")
    assert gating(run_of(first), run_of(past), gate)[0] == "failed"
    assert gating(run_of(past), run_of(first), gate) == ("passed", "")


def test_a_loss_within_noise_passes_with_a_warning():
    first, other = run_of(reader(spread=WILD)), run_of(reader(ms=2.4, spread=WILD, wrong=range(4)))
    outcome, told = gating(first, other, "fps:10%", "recognition_rate:1%")
    assert outcome == "passed" and told.count("warned") == told.count("within noise") == 2


def test_a_pass_against_a_flagged_timing_is_not_silent():
    first, other = run_of(reader(flags={"noisy": "Stop other programs."})), run_of(reader())
    outcome, told = gating(first, other, "fps:10%")
    assert outcome == "passed" and "flagged timing" in told
    assert gating(first, other, "recognition_rate:1%") == ("passed", "")


def test_without_a_test_of_noise_the_tolerance_decides():
    outcome, told = gating(run_of(reader(spread=())), run_of(reader(ms=3, spread=())), "fps:10%")
    assert outcome == "failed" and "33.3% worse, past fps:10%, with no test of noise" in told


@pytest.mark.parametrize(
    "rest, told",
    [
        ([broken("b")], "stopped working: the worker died"),
        ([broken("b", "unsupported")], "stopped"),
        ([], "missing"),
    ],
)
def test_an_entry_that_stopped_working_fails(rest, told):
    outcome, message = gating(run_of(reader(), reader("b")), run_of(reader(), *rest), "fps:10%")
    assert outcome == "failed" and told in message and "b on onnxruntime fp32" in message


def test_what_never_worked_and_what_is_new_do_not_fail():
    first, other = run_of(reader(), broken("b")), run_of(reader(), broken("b"), broken("c"))
    assert gating(first, other, "fps:10%") == ("passed", "")


@pytest.mark.parametrize(
    "other, gate, told",
    [
        (run_of(reader("b")), "fps:10%", "no entry has the label"),
        (run_of(), "fps:10%", "no entry has the label"),
        (run_of(reader(), datasets={"lot": "2"}), "recognition_rate:1%", "other data"),
        (run_of(reader(), datasets={"lot": "2"}), "fps:10%", "other data"),
        (run_of(reader(datasets=["b"]), datasets={"b": "2"}), "recognition_rate:1%", "again"),
        (run_of(reader(), timing=None), "fps:10%", "--allow timing"),
        (run_of(reader(weights_sha256="2")), "recognition_rate:1%", "--allow weights"),
        (run_of(reader(peak_memory_bytes=None)), "memory:10%", "not all is measured again"),
        (run_of(reader(energy=energy(1))), "energy:10%", "no entry has energy"),
        (run_of(reader()), "f1:1%", "no entry has f1"),
    ],
)
def test_what_cannot_be_judged_is_refused(other, gate, told):
    outcome, message = gating(run_of(reader()), other, gate)
    assert outcome == "refused" and told in message


def test_growth_from_nothing_is_refused():
    first, other = (run_of(reader(model_memory_bytes=size)) for size in (0, 9))
    assert gating(first, other, "model_memory:5%")[0] == "refused"
    assert gating(first, first, "model_memory:5%")[0] == "passed"


def test_retrained_weights_are_gated_when_allowed():
    other = run_of(reader(weights_sha256="2", wrong=range(9)))
    outcome, told = gating(run_of(reader()), other, "recognition_rate:1%", allow=["weights"])
    assert outcome == "failed" and "4.50 points worse" in told and "beyond noise" in told


def test_every_result_is_held_against_the_first():
    results = {name: run_of(reader(ms=ms)) for name, ms in (("a", 2), ("b", 2.15), ("c", 2.3))}
    [finding] = compare_results(results, [Gate.parse("fps:10%")]).gating.findings
    assert finding.result == "c"
    with pytest.raises(InputError, match="needs a second result"):
        compare_results({"a": results["a"]}, [Gate.parse("fps:10%")])


@pytest.mark.parametrize("text", ["fps", "fps:10", "fps:-1%", "fps:nan%", "fps:100%", "fsp:1%", ""])
def test_a_bad_gate_is_refused(text):
    with pytest.raises(InputError, match=f"'{text}'"):
        Gate.parse(text)


@given(st.text("0123456789.% e-", max_size=6))
def test_a_gate_reads_back_from_its_name_or_is_refused(amount):
    with suppress(InputError):
        gate = Gate.parse(f"latency:{amount}%")
        assert Gate.parse(str(gate)).tolerance == pytest.approx(gate.tolerance)
