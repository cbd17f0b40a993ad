import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.deploy.tracking import Tracking
from lprbench.report.pipeline_tables import pipeline_tables
from lprbench.results.pipeline import FrameLabels, LabelledFrame, LabelledSequence, Sightings
from lprbench.results.pipeline_scoring import score_pipeline
from lprbench.results.schema import Result

HERE, THERE, ELSEWHERE = (0, 0, 100, 20), (200, 0, 300, 20), (0, 200, 100, 220)


def row(text, box=HERE, raw=None, track=0):
    raw = text if raw is None else raw
    return {
        "track": track,
        "box": box,
        "detected": True,
        "read": True,
        "raw_text": raw,
        "raw_confidence": 0.9,
        "text": text,
        "confidence": 0.9,
    }


def sequence(*frames, **others):
    return LabelledSequence([LabelledFrame("a.jpg", plates) for plates in frames], **others)


def score(sequences, rows, **tracking):
    settings = Tracking(**tracking).model_dump()
    return score_pipeline(FrameLabels.of(sequences), Sightings.of(rows), settings)


def test_stills_count_missed_misread_and_false_plates():
    stills = [sequence([(HERE, text)]) for text in ("AB123", "CO456", "EF789", "GH012")]
    rows = [[row("AB123"), row("ZZ9", THERE)], [row("C0456")], [row("")], [row("GH012", THERE)]]
    scores = score(stills, rows)
    assert (scores.n, scores.recognition_rate, scores.recognition_rate_folded) == (4, 0.25, 0.5)
    assert (scores.missed, scores.false_plates, scores.one_label_a_frame) == (2, 2, True)
    assert (scores.counted_by, scores.by_track, scores.voting) == ("frame", None, {})


def test_a_plate_with_a_box_but_no_text_is_neither_scored_nor_false():
    frames = [[(HERE, "AB123"), (THERE, None)]] * 3
    rows = [[row("AB123"), row("XY987", THERE, track=1), row("QQ555", ELSEWHERE, track=2)]] * 3
    scores = score([sequence(*frames)], rows)
    assert (scores.n, scores.recognition_rate, scores.false_plates) == (3, 1, 3)
    assert (scores.by_track.n, scores.by_track.false_plates) == (1, 1)
    assert not scores.one_label_a_frame


def test_a_box_without_a_reading_does_not_take_the_label_from_one_with():
    rows = [[row(""), row("AB123", (0, 0, 100, 40), track=1)]]
    assert score([sequence([(HERE, "AB123")])], rows).recognition_rate == 1


TRACK = [sequence(*[[(HERE, "MLS5511")]] * 5)]
TRACK_ROWS = [
    [row("AZH5611")],
    [row("AZH5611", raw="MLS5511")],
    [row("MLS5511")],
    [row("MLS5511", raw="MLS5S11")],
    [],
]


def test_a_track_is_scored_without_a_vote_with_the_window_and_as_a_whole():
    scores = score(TRACK, TRACK_ROWS)
    figures = {vote: (v.recognition_rate, v.delay_frames) for vote, v in scores.voting.items()}
    assert figures == {"none": (0.4, 0), "window": (0.4, 2), "track": (0.8, 1.5)}
    assert scores.voting["none"].cer == pytest.approx((4 + 1 + 7) / 35)
    assert scores.voting["window"].cer == pytest.approx((4 + 4 + 7) / 35)
    assert (scores.missed, scores.by_track.recognition_rate) == (1, 1)
    assert "window" not in score(TRACK, TRACK_ROWS, window=None).voting


def test_clips_count_each_plate_once_and_only_in_its_own_clip():
    clips = [
        sequence([], [], [], clip_truths=["AB123", "XY987"]),
        sequence([], [], [], clip_truths=["QQ555"]),
    ]
    rows = [[row("AB123"), row("QQ555", track=1)]] * 3 + [[row("QQ556")]] * 3
    scores = score(clips, rows)
    assert (scores.counted_by, scores.n, scores.missed, scores.false_plates) == ("track", 3, 1, 1)
    assert scores.recognition_rate == pytest.approx(1 / 3)
    assert (scores.voting["none"].n, scores.voting["none"].recognition_rate) == (6, 0.5)


def test_frames_of_one_car_are_not_independent_evidence():
    rows = [[row("AB123")]] * 20
    apart = score([sequence([(HERE, "AB123")], group=at) for at in range(20)], rows)
    together = score([sequence([(HERE, "AB123")], group=0)] * 20, rows)
    assert together.recognition_rate_interval[0] < 0.1 < 0.8 < apart.recognition_rate_interval[0]


_BOXES, _TEXTS = st.sampled_from([HERE, THERE]), st.sampled_from(["", "AB123", "XY987"])


@given(st.lists(st.lists(st.tuples(_TEXTS, _BOXES), max_size=3), min_size=3, max_size=3))
def test_every_reported_plate_is_matched_or_false(frames):
    rows = [[row(*each, track=at) for at, each in enumerate(frame)] for frame in frames]
    scores = score([sequence(*[[(HERE, "AB123")]] * 3)], rows)
    reported = sum(bool(text) for frame in frames for text, _ in frame)
    assert scores.n - scores.missed + scores.false_plates == reported
    assert scores.voting["window"].recognition_rate == scores.recognition_rate


def test_columns_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match="differ in length"):
        Sightings(**Sightings.of(TRACK_ROWS).model_dump() | {"texts": []})


def test_the_tables_give_stages_energy_and_paper_ks_table_12():
    entry = {
        "model": "[red]",
        "task": "pipeline",
        "runtime": "onnxruntime",
        "precision": "fp32",
        "status": "ok",
        "fps": 100,
        "latency_ms": {"mean": 10, "p50": 2, "p90": 8, "p99": 70, "stages": {"detect": 9}},
        "energy": {"source": "INA3221", "covers": "the board", "watts": 5, "joules": 0.05},
        "pipeline": {"ufpr": score(TRACK, TRACK_ROWS)},
        "sightings": {"ufpr": Sightings.of(TRACK_ROWS)},
    }
    dataset = {"name": "ufpr", "layout": "csv", "sha256": "", "frames": FrameLabels.of(TRACK)}
    result = Result(platform={"name": "nano"}, datasets=[dataset], entries=[entry])

    def tables():
        stored = Result.model_validate_json(result.model_dump_json())
        return [
            (heading, {str(c.header): list(map(str, c.cells)) for c in table.columns})
            for heading, table in pipeline_tables(stored)
        ]

    (heading, speed), (caveat, frames), (once, tracks), (_, voting) = tables()
    assert "1 plate in 1 sequence." in once and voting["Plate\nframes"] == ["5"] * 3
    assert "the board" in heading and "unlabelled" in caveat
    assert (speed["Detect"], speed["FPS"], speed["Joules\na frame"]) == (
        ["9.00"],
        ["100"],
        ["0.0500"],
    )
    assert (frames["Plates\nright"], tracks["Plates\nright"]) == (["40.0%"], ["100.0%"])
    assert voting["Vote"] == ["none", "window of 5", "track"]
    assert voting["Structural\nerrors"] == ["20.0%", "40.0%", "0.0%"]
    result.datasets[0].frames = None
    assert tables()[-1][1]["Structural\nerrors"] == ["-"] * 3
