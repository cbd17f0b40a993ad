import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.deploy.tracking import Tracking
from lprbench.device.pipeline.boxes import pair_up
from lprbench.device.pipeline.following import Follower
from lprbench.device.pipeline.sequences import Reading
from lprbench.device.pipeline.tracks import Tracker

BOX = np.array([100.0, 100, 200, 124])
SURE = Reading("AB123CD", 0.95)


def street(seed=0):
    return cv2.resize(np.random.default_rng(seed).integers(0, 256, (40, 60, 3), "u1"), (360, 240))


def moved(x, y=0):
    return cv2.warpAffine(street(), np.array([[1.0, 0, x], [0, 1, y]]), (360, 240))


@given(st.floats(-30, 30), st.floats(-20, 20))
def test_a_box_follows_its_plate_to_within_a_pixel(x, y):
    follower = Follower(street(), BOX)
    assert follower.follow(moved(x, y))
    assert follower.box == pytest.approx(np.add(BOX, [x, y, x, y]), abs=1)


def test_a_box_keeps_up_with_a_plate_that_gathers_speed():
    follower = Follower(street(), BOX)
    assert all(follower.follow(moved(x)) for x in (30, 90))
    assert not Follower(street(), BOX).follow(moved(60))


@given(st.lists(st.lists(st.floats(0, 1), min_size=3, max_size=3), min_size=1, max_size=4))
def test_pairing_uses_each_side_once_and_leaves_no_pair_that_fits(rows):
    likeness = np.array(rows)
    pairs = dict(pair_up(likeness, 0.5))
    assert len(set(pairs.values())) == len(pairs)
    assert all(likeness[pair] >= 0.5 for pair in pairs.items())
    assert all(row in pairs or at in pairs.values() for row, at in np.argwhere(likeness >= 0.5))


def started(reading=SURE, **settings):
    tracker = Tracker(Tracking(**settings).model_dump())
    assert tracker.carry(street())
    tracker.place(street(), BOX[None])
    tracker.tracks[0].note(reading)
    return tracker, tracker.tracks[0]


def test_the_detector_is_needed_every_nth_frame():
    tracker, _ = started(detect_every=3)
    assert [tracker.carry(street()) for _ in range(3)] == [False, False, True]


def test_losing_a_plate_calls_the_detector_but_losing_a_false_box_does_not():
    assert started()[0].carry(street(1))
    assert not started(Reading("X", 0.01))[0].carry(street(1))


@pytest.mark.parametrize(
    ("first", "later", "fell"), [(0.9, 0.3, True), (0.9, 0.8, False), (0.3, 0.1, False)]
)
def test_only_a_fall_from_a_good_reading_calls_the_detector(first, later, fell):
    tracker, track = started(Reading("AB123", first))
    tracker.carry(street())
    track.note(Reading("AB123", later))
    assert track.confidence_fell == fell


@pytest.mark.parametrize(("confidence", "reads"), [(0.95, 2), (0.6, 6), (0.1, 0)])
def test_between_detections_only_doubtful_plates_are_read_on(confidence, reads):
    tracker, track = started(Reading("AB123", confidence))
    rows = [track.vote(360, 240)]
    for _ in range(6):
        tracker.carry(street())
        if track.needs_reading:
            track.note(Reading("AB123", confidence))
        rows.append(track.vote(360, 240))
    assert sum(row["read"] for row in rows[1:]) == reads
    assert {row["text"] for row in rows} == {"AB123" if reads else ""}


def test_boxes_keep_their_tracks_and_an_undetected_track_ends():
    tracker, first = started(keep_frames=1)
    other = BOX + 90
    for expected in (2, 1):
        tracker.carry(street())
        tracker.place(street(), other[None])
        assert len(tracker.tracks) == expected
    assert first not in tracker.tracks and tracker.tracks[0].vote(360, 240)["track"] == 1


def test_another_plate_in_the_same_place_begins_a_track_and_a_vote_of_its_own():
    _, track = started()
    rows = []
    for text in ("AB123CD", "AB128CD", "AB123CD", "XY987ZZ"):
        track.note(Reading(text, 0.9))
        rows.append(track.vote(360, 240))
    assert [row["track"] for row in rows] == [0, 0, 0, 1] and rows[-1]["text"] == "XY987ZZ"


@pytest.mark.parametrize(
    ("later", "track", "text"),
    [(("XY987ZZ", 0.4), 1, "XY987ZZ"), (("AB128CD", 0.4), 0, "AB123CD"), (("", 0), 0, "")],
    ids=["another-car", "the-same-car", "unreadable"],
)
def test_a_lost_track_does_not_lend_its_text_to_the_next_box_in_its_place(later, track, text):
    tracker, lost = started()
    for _ in range(3):
        lost.vote(360, 240)
    assert tracker.carry(street(1))
    tracker.place(street(1), BOX[None])
    lost.note(Reading(*later))
    row = lost.vote(360, 240)
    assert (row["track"], row["text"]) == (track, text)
