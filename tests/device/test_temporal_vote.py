import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.deploy.tracking import Tracking
from lprbench.device.pipeline.passages import PassageLog
from lprbench.device.pipeline.sequences import Reading
from lprbench.device.pipeline.temporal_vote import TrackVote, WindowVote

READINGS = st.lists(st.tuples(st.text("AB가", max_size=3), st.sampled_from([0.25, 0.5, 1.0])))


def voted(vote, *readings):
    for reading in readings:
        vote.add(Reading(*reading))
    return vote


def test_the_window_votes_at_each_position_for_a_text_that_no_frame_read():
    vote = voted(WindowVote(5), ("XB123", 0.9), ("AX123", 0.8), ("", 0), ("AB12X", 0.7))
    assert vote.result() == ("AB123", 0.7)


def test_the_window_forgets_older_frames():
    vote = voted(WindowVote(3), *[("AAA", 1)] * 9, ("BBB", 0.5))
    assert vote.result().text == "AAA"
    assert voted(vote, ("BBB", 0.6)).result() == ("BBB", 0.6)
    assert voted(vote, *[("", 0)] * 3).result() == ("", 0)


def test_a_track_is_not_outvoted_by_its_frames_far_away_or_half_out_of_view():
    far, whole = [("A8123", 0.2)] * 4, [("AB123", 0.9)] * 3
    cut_off = [("B123", 0.9)] * 2 + [("123", 0.9)] * 2
    assert voted(TrackVote(), *far, *whole, *cut_off).result() == ("AB123", pytest.approx(2.7 / 11))


@given(READINGS, READINGS)
def test_joining_two_tracks_equals_voting_over_both(first, second):
    joined = voted(TrackVote(), *first)
    joined.absorb(voted(TrackVote(), *second))
    assert joined.result() == voted(TrackVote(), *first, *second).result()
    assert 0 <= joined.result().confidence <= 1


def seen(track, text, frames, confidence=0.9, left=0):
    row = {"track": track, "raw_text": text, "raw_confidence": confidence, "read": True}
    return [[row | {"box": [left + track, 0, left + 9, 9]}]] * frames


def passages(frames):
    log = PassageLog(Tracking().model_dump())
    return [each for rows in frames for each in log.add(rows)] + log.finish()


@pytest.mark.parametrize(
    ("gap", "second", "expected"),
    [
        (20, seen(1, "AB123CD", 5), ["AB123CD"]),
        (20, seen(1, "AB123", 5), ["AB123CD"]),
        (20, seen(1, "A8123CD", 5, 0.5), ["AB123CD"]),
        (20, seen(1, "AB124CD", 5, 0.7), ["AB123CD", "AB124CD"]),
        (20, seen(1, "XY987ZZ", 5, 0.5), ["AB123CD", "XY987ZZ"]),
        (100, seen(1, "AB123CD", 5), ["AB123CD", "AB123CD"]),
        (20, seen(1, "XY987ZZ", 2), ["AB123CD"]),
        (20, seen(1, "XY987ZZ", 9, 0.21), ["AB123CD"]),
    ],
    ids=["broken", "cut-off", "misread", "fleet", "other", "back-later", "fleeting", "unsure"],
)
def test_each_plate_is_reported_once(gap, second, expected):
    assert [each.text for each in passages(seen(0, "AB123CD", 9) + [[]] * gap + second)] == expected


@pytest.mark.parametrize(("left", "expected"), [(50, ["AB123CD", "AB173CF"]), (1, ["AB123CD"])])
def test_unsure_plates_with_like_texts_are_two_if_they_were_side_by_side(left, expected):
    first, second = seen(0, "AB123CD", 4, 0.5), seen(1, "AB173CF", 4, 0.4, left)
    together = [a + b for a, b in zip(first, second, strict=True)]
    # The first plate's track then breaks, and what was known of it must carry over.
    frames = together + seen(2, "AB123CD", 4, 0.5) + seen(1, "AB173CF", 1, 0.4, left)
    assert sorted(each.text for each in passages(frames)) == expected


def test_a_parked_car_does_not_keep_the_tracks_that_pass_it():
    log = PassageLog(Tracking(join_frames=2).model_dump())
    for passing in range(1, 50):
        log.add(seen(0, "AB123CD", 1)[0] + seen(passing, "XY987ZZ", 1, left=100 + passing)[0])
    assert 0 < len(log._open[0].beside) <= 4


def test_a_passage_spans_its_tracks_and_has_the_box_of_its_surest_reading():
    frames = [[], *seen(0, "AB123", 2, 0.5), [], *seen(1, "AB123", 1), *seen(2, "AB123", 1, 0.5)]
    assert passages(frames) == [("AB123", 0.6, (1, 0, 9, 9), 4, 1, 5)]


def test_a_video_shorter_than_the_least_track_still_reports_its_plate():
    assert len(passages(seen(0, "AB123", 1))) == 1


def test_a_passage_is_given_while_the_video_goes_on():
    log = PassageLog(Tracking(join_frames=4).model_dump())
    ended = [len(log.add(rows)) for rows in seen(0, "AB123", 3) + [[]] * 6]
    assert ended == [0] * 7 + [1, 0] and log.finish() == []
