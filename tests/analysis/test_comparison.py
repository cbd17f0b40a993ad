import pytest

from lprbench.analysis.comparison import compare_results
from lprbench.errors import InputError
from lprbench.results.redaction import redact
from tests.analysis.runs import WILD, broken, compared, energy, measure, reader, run_of


def test_speed_has_a_ratio_an_interval_and_a_verdict():
    comparison = compared(run_of(reader(ms=2)), run_of(reader(ms=4)))
    fps, latency = measure(comparison, "fps"), measure(comparison, "latency")
    assert (fps.first, fps.value, fps.ratio, fps.verdict) == (500, 250, 0.5, "worse")
    assert 0.49 < fps.change_interval[0] < 0.5 < fps.change_interval[1] < 0.51
    assert (latency.ratio, latency.verdict) == (2, "worse")
    assert comparison.comparable and not comparison.notes and not comparison.differences
    faster = compared(run_of(reader(ms=4)), run_of(reader(ms=2)))
    assert {measure(faster, name).verdict for name in ("fps", "latency")} == {"better"}


def test_the_interval_of_fps_is_that_of_the_latency_inverted():
    result = run_of(reader(ms=2))
    result.entries[0].latency_ms.interval = (1.6, 2.5)
    assert measure(compare_results({"only": result}), "fps").interval == (400, 625)


def test_speed_within_the_spread_of_processes_is_noise():
    comparison = compared(run_of(reader(spread=WILD)), run_of(reader(ms=2.4, spread=WILD)))
    assert measure(comparison, "fps").verdict == "within noise"


def test_single_processes_are_untested_however_many_samples_they_have():
    first, other = (reader(ms=ms, spread=(), latency_samples_ms=[ms] * 999) for ms in (2, 3))
    comparison = compared(run_of(first), run_of(other))
    fps = measure(comparison, "fps")
    assert (fps.verdict, fps.change_interval) == ("untested", None)
    assert "only one process" in comparison.notes[0]


def test_an_older_result_compares_with_a_newer_one():
    timing = {"warmup_s": 1, "measure_s": 2, "min_iterations": 30, "processes": 5}
    newer = run_of(reader(ms=3, energy=energy(0.1), model_memory_bytes=9), timing=timing)
    comparison = compared(run_of(reader(spread=())), newer)
    assert comparison.comparable and measure(comparison, "fps").verdict == "worse"
    assert (measure(comparison, "energy").value, measure(comparison, "energy").ratio) == (0.1, None)
    assert [each.condition for each in comparison.differences] == ["processes an entry"]


@pytest.mark.parametrize("track, verdict", [(1, "worse"), (20, "within noise"), (50, "untested")])
def test_accuracy_is_tested_by_group(track, verdict):
    first, other = run_of(reader(), track=track), run_of(reader(wrong=range(20)), track=track)
    rate = measure(compared(first, other), "recognition_rate", "lot")
    assert (rate.difference, rate.verdict) == (pytest.approx(-0.1), verdict)


def test_the_mean_can_be_beyond_noise_where_no_dataset_is():
    names = {"a": "1", "b": "2", "c": "3"}
    first, other = (run_of(reader(wrong=w, datasets=names), datasets=names) for w in ((), range(3)))
    comparison = compared(first, other)
    assert measure(comparison, "recognition_rate", "a").verdict == "within noise"
    mean = measure(comparison, "recognition_rate")
    assert (mean.mean_of, mean.difference, mean.verdict) == (3, pytest.approx(-0.015), "worse")


def test_readings_that_contradict_the_stored_rate_are_no_test():
    other = run_of(reader())
    other.entries[0].accuracy["lot"].recognition_rate = 0.995
    assert (
        measure(compared(run_of(reader()), other), "recognition_rate", "lot").verdict == "untested"
    )


def changing():
    first, other = run_of(reader(wrong=(1, 2))), run_of(reader(wrong=(2, 3)))
    other.entries[0].readings["lot"]["test"].texts[2] = "Q"
    return first, other


def test_changed_plates_are_listed_though_the_rate_is_the_same():
    comparison = compared(*changing())
    [changed] = comparison.rows[0].sides[1].changed_plates
    assert (changed.plates, changed.gains) == ([1, 2, 3], [1, 0, -1])
    assert changed.images == ["KX0001.jpg", "KX0002.jpg", "KX0003.jpg"]
    assert changed.first_texts == ["KX0001Z", "KX0002Z", "KX0003"]
    assert changed.texts == ["KX0001", "Q", "KX0003Z"]
    assert measure(comparison, "recognition_rate", "lot").verdict == "same"


@pytest.mark.parametrize("hidden", [(0,), (1,), (0, 1)])
def test_redacted_plates_compare_only_as_right_or_wrong(hidden):
    results = [redact(each) if at in hidden else each for at, each in enumerate(changing())]
    side, plain = (compared(*pair).rows[0].sides[1] for pair in (results, changing()))
    [changed] = side.changed_plates
    assert (changed.plates, changed.gains, changed.texts) == ([1, 3], [1, -1], None)
    assert side.measures == plain.measures


def test_no_entry_is_hidden():
    first = run_of(reader("a"), reader("b"), reader("c"))
    other = run_of(reader("d"), broken("b"), reader("a", precision="int8"))
    rows = compared(first, other).rows
    assert [(r.label, [(s.result, s.status) for s in r.sides], r.absent_from) for r in rows] == [
        ("a", [("old", "ok")], ["new"]),
        ("a", [("new", "ok")], ["old"]),
        ("b", [("old", "ok"), ("new", "failed")], []),
        ("c", [("old", "ok")], ["new"]),
        ("d", [("new", "ok")], ["old"]),
    ]


def test_each_device_s_fastest_entries_meet():
    nano = run_of(reader(ms=9), reader(ms=2, runtime="tensorrt", precision="fp16"))
    pi = run_of(broken(), reader(ms=8, runtime="tflite", wrong=(7,)), reader(ms=9, runtime="torch"))
    [row] = compared(nano, pi).fastest
    assert [side.how for side in row.sides] == ["tensorrt fp16", "tflite fp32"]
    assert row.sides[1].measures_of("fps")[0].ratio == 0.25
    assert row.sides[1].changed_plates[0].plates == [7]


def test_other_data_has_no_difference_in_accuracy():
    comparison = compared(run_of(reader()), run_of(reader(wrong=(1,)), datasets={"lot": "2"}))
    rate = measure(comparison, "recognition_rate", "lot")
    assert (rate.verdict, rate.first, rate.difference) == ("not comparable", None, None)
    assert measure(comparison, "fps").obstacles == ("data",)
    assert not comparison.comparable and not comparison.rows[0].sides[1].changed_plates
    assert "new is not comparable with old. Other data" in comparison.notes[0]


def test_a_detector_s_crops_are_other_data():
    other = run_of(reader())
    other.datasets[0].cropped_by = "yolo"
    assert not compared(run_of(reader()), other).comparable


def test_a_run_that_also_had_detectors_still_read_the_same_plates():
    first, other = run_of(reader()), run_of(reader(), datasets={"lot": "with scenes"})
    first.datasets[0].sha256_by_task = {"ocr": "crops"}
    other.datasets[0].sha256_by_task = {"ocr": "crops", "detection": "scenes"}
    assert compared(first, other).comparable
    assert compared(run_of(reader()), first).comparable
    other.datasets[0].sha256_by_task["ocr"] = "other crops"
    assert not compared(first, other).comparable


def test_the_same_plates_match_under_another_name():
    other = run_of(reader(wrong=(1,), datasets=["copy"]), datasets={"copy": "1"})
    comparison = compared(run_of(reader()), other)
    assert comparison.comparable
    assert measure(comparison, "recognition_rate", "copy").difference == pytest.approx(-0.005)


def test_other_timing_spoils_speed_and_not_accuracy():
    other = run_of(reader(), timing={"warmup_s": 0, "measure_s": 2, "min_iterations": 30})
    comparison = compared(run_of(reader()), other)
    assert measure(comparison, "fps").obstacles == ("timing",)
    assert measure(comparison, "recognition_rate", "lot").verdict == "same"
    assert "warmup_s is 0.0 and was 1.0" in comparison.notes[0]


def test_other_weights_spoil_everything_unless_allowed():
    pair = run_of(reader()), run_of(reader(weights_sha256="retrained"))
    assert {m.verdict for m in compared(*pair).rows[0].sides[1].measures} == {"not comparable"}
    allowed = compared(*pair, allow=["weights"])
    assert allowed.comparable and "Other weights" in allowed.notes[0]
    assert {m.verdict for m in allowed.rows[0].sides[1].measures} == {"same"}


def test_untrained_weights_have_no_accuracy_and_match_by_size():
    first, other, wider = (
        run_of(reader(trained=False, weights_sha256=sha256, params=params))
        for sha256, params in (("1", 5), ("2", 5), ("2", 6))
    )
    comparison = compared(first, other)
    assert comparison.comparable and not compared(first, wider).comparable
    assert not comparison.rows[0].sides[1].measures_of("recognition_rate")


def test_a_board_s_energy_has_no_ratio_to_a_gpu_s():
    pair = (run_of(reader(energy=energy(1, covers))) for covers in ("board", "GPU"))
    joules = measure(compared(*pair), "energy")
    assert (joules.ratio, joules.obstacles) == (None, ("sensor",))


def test_conditions_and_doubts_are_shown():
    first = run_of(reader(versions={"onnxruntime": "1.10"}))
    entry = reader(threads=4, versions={"onnxruntime": "1.32"}, flags={"throttled": "Cool it."})
    comparison = compared(first, run_of(entry, platform={"name": "nano", "power_mode": "5W"}))
    assert [(each.condition, each.first, each.value) for each in comparison.differences] == [
        ("power mode", None, "5W"),
        ("threads", "1", "4"),
        ("onnxruntime version", "1.10", "1.32"),
    ]
    assert comparison.comparable and "flagged as throttled" in comparison.notes[0]


def test_ensembles_and_pipelines_have_rates():
    rates = {"n": 9, "recognition_rate": 0.5, "recognition_rate_folded": 0.6}
    counts = {"missed": 0, "false_plates": 0, "counted_by": "frame", "frames": 9, "sequences": 1}
    pipeline = reader(task="pipeline", accuracy=None, readings={}, pipeline={"lot": rates | counts})
    result = run_of(reader(task="ensemble"), pipeline)
    rows = compared(result, result).rows
    assert [row.sides[1].measures_of("recognition_rate")[0].first for row in rows] == [1, 0.5]


def test_an_entry_given_twice_is_refused():
    with pytest.raises(InputError, match="new has two entries for crnn ocr"):
        compared(run_of(reader()), run_of(reader(), reader()))
