import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.data.jitter import (
    SWEEP,
    box_note,
    can_be_jittered,
    jitter_and_drift,
    jittered,
    stretches,
)
from lprbench.data.records import Dataset, Plate, Sample
from lprbench.errors import InputError

BOX = (100.0, 100.0, 220.0, 130.0)


def scenes(count, track=None):
    samples = [
        Sample(f"{at}.jpg", "", (Plate("AB123" if track else f"AB{at}", BOX),), track=track)
        for at in range(count)
    ]
    return Dataset("lot", "csv", samples)


def offsets(dataset):
    moves = np.array([sample.plates[0].box for sample in dataset.samples]) - BOX
    assert moves[:, :2] == pytest.approx(moves[:, 2:])
    return moves[:, :2]


def test_drift_is_the_mean_offset_and_jitter_the_spread_about_it():
    assert jitter_and_drift(np.array([[3, 2], [3, 6]])) == (2, 5)


@given(st.integers(1, 60))
def test_stretches_hold_every_frame_once_and_leave_no_short_end(count):
    parts = stretches(list(range(count)))
    assert [frame for part in parts for frame in part] == list(range(count))
    assert all(min(count, 5) <= len(part) < 10 for part in parts)


@given(st.integers(2, 23), st.sampled_from([None, "car"]), st.floats(0.5, 20))
def test_the_jitter_that_is_measured_is_the_jitter_that_was_asked_for(count, track, pixels):
    for stretch in stretches(offsets(jittered(scenes(count, track), "jitter", pixels))):
        assert jitter_and_drift(stretch) == pytest.approx((pixels, 0), abs=1e-6)


def test_drift_is_steady_in_a_track_and_takes_every_direction_among_stills():
    in_track = offsets(jittered(scenes(12, "car"), "drift", 7))
    assert jitter_and_drift(in_track) == pytest.approx((0, 7), abs=1e-6)
    among_stills = offsets(jittered(scenes(200), "drift", 7))
    assert np.hypot(*among_stills.T) == pytest.approx(7)
    assert jitter_and_drift(among_stills)[1] < 1


@pytest.mark.parametrize("kind", ["jitter", "drift"])
@pytest.mark.parametrize("count", [1, 9])
def test_levels_differ_in_distance_alone(kind, count):
    near, far = (offsets(jittered(scenes(count), kind, pixels)) for pixels in (2, 6))
    assert far == pytest.approx(3 * near) and near.any()


def test_only_test_plates_with_a_text_move_and_the_original_stays():
    dataset = scenes(3)
    dataset.samples += [
        Sample("both.jpg", "", (Plate(None, BOX), Plate("XY9", BOX))),
        Sample("train.jpg", "", (Plate("T1"),), "train"),
    ]
    copy = jittered(dataset, "drift", 5)
    assert [sample.name for sample in copy.samples] == ["0.jpg", "1.jpg", "2.jpg", "both.jpg"]
    assert [plate.box == BOX for plate in copy.samples[3].plates] == [True, False]
    assert dataset.samples[0].plates[0].box == BOX and not dataset.notes
    assert copy.notes == [box_note(dataset)] == ["The median labelled box is 120 x 30 px."]


def test_every_level_has_a_name_of_its_own():
    assert len({jittered(scenes(2), *level).name for level in SWEEP}) == len(SWEEP)


@pytest.mark.parametrize(
    "plates", [[Plate("AB1")], [Plate(None, BOX)], [Plate("AB1", BOX), Plate("AB2")]]
)
def test_crops_and_boxes_without_texts_are_refused(plates):
    dataset = Dataset("lot", "csv", [Sample(f"{at}", "", (p,)) for at, p in enumerate(plates)])
    assert not can_be_jittered(dataset)
    with pytest.raises(InputError, match="lot: its test plates need a text and a box"):
        jittered(dataset, "jitter", 2)
