import pytest

from lprbench.analysis.box_stability import level_of
from lprbench.data.jitter import SWEEP, jittered
from lprbench.data.records import Dataset, Plate, Sample
from lprbench.errors import InputError
from tests.analysis.misreadings import PLATE, box_at, errors_of, seen, tracked

WRONG = "MLS5611"


def moving(frames, speed=3):
    return [box_at(speed * frame) for frame in range(frames)]


def analysed(rows, boxes=None, **options):
    [pipeline] = errors_of(tracked(rows, boxes, **options)).pipelines
    return pipeline


def frozen(rows, boxes=None):
    failures = analysed(rows, boxes).failures
    return failures.frozen_by_detector, failures.frozen_by_tracker


@pytest.mark.parametrize(
    ("jitter", "drift", "level"),
    [
        (1.9, 4.9, "stable"),
        (2, 0, "moderate"),
        (0, 5, "moderate"),
        (5, 15, "moderate"),
        (5.1, 0, "severe"),
        (0, 15.1, "severe"),
    ],
)
def test_paper_ks_levels(jitter, drift, level):
    assert level_of(jitter, drift) == level


@pytest.mark.parametrize(("kind", "pixels"), SWEEP)
def test_what_the_sweep_adds_is_what_is_measured_on_a_moving_plate(kind, pixels):
    boxes = moving(23)
    samples = [
        Sample(f"{at}.png", "", (Plate(PLATE, box),), track="car") for at, box in enumerate(boxes)
    ]
    copy = jittered(Dataset("lot", "csv", samples), kind, pixels)
    found = analysed([seen(sample.plates[0].box) for sample in copy.samples], boxes).stability
    expected = (pixels, 0) if kind == "jitter" else (0, pixels)
    assert (found.jitter_px, found.drift_px) == pytest.approx(expected)
    assert found.levels[level_of(*expected)].frames == 23


def test_each_level_has_the_cer_of_its_own_fresh_readings():
    boxes = moving(10)
    rows = [seen(box) for box in boxes[:5]]
    rows += [seen(box_at(3 * at, 20), WRONG, read=at < 7) for at in range(5, 10)]
    rows[6] |= {"raw_text": "AZH5611"}
    levels = analysed(rows, boxes).stability.levels
    assert (levels["stable"].frames, levels["stable"].cer) == (5, 0)
    assert (levels["moderate"].frames, levels["moderate"].cer) == (0, None)
    severe = levels["severe"]
    assert (severe.readings, severe.cer, severe.cer_voted) == (2, 5 / 14, 1 / 7)
    assert (severe.drift_px, severe.height_px) == (20, 60)


def test_plates_with_no_box_or_a_lone_one_have_no_level():
    boxes = moving(6)
    rows = [seen(boxes[0]), None, *map(seen, boxes[2:5]), seen(box_at(900))]
    found = analysed(rows, boxes).stability
    assert (found.frames, found.unmeasured, found.missed) == (3, 1, 2)


def test_a_pipeline_that_found_nothing_has_no_figures():
    found = analysed([None] * 4, moving(4))
    assert (found.stability.missed, found.stability.cer, found.failures.frames) == (4, None, 0)
    assert found.by_vote["none"].missed == 4


def test_a_box_is_frozen_from_three_frames_and_only_while_its_plate_moves():
    assert frozen([seen(box_at(0))] * 2 + [seen(box_at(6))] * 3, moving(5)) == (3, 0)
    assert frozen([seen(box_at(0))] * 5, moving(5, speed=0.2)) == (0, 0)
    assert frozen([seen(box_at(0))] * 2 + [None] + [seen(box_at(0))] * 2, moving(5)) == (0, 0)
    assert frozen([seen(box_at(0.4 * at)) for at in range(9)], moving(9)) == (0, 0)


def test_a_box_that_the_tracker_carried_is_not_blamed_on_the_detector():
    rows = [seen(box_at(0), detected=at % 4 == 0) for at in range(9)]
    assert frozen(rows[:8], moving(8)) == (0, 8)
    assert frozen(rows, moving(9)) == (9, 0)


def test_a_frozen_box_counts_after_its_plate_has_left_it_but_an_unlabelled_one_never():
    rows = [[seen(box_at(0)), seen(box_at(0, 500), "OTHER1", track=1)]] * 6
    failures = analysed(rows, moving(6, speed=100)).failures
    assert (failures.frames, failures.frozen_by_detector, failures.repeated_wrong) == (6, 6, 0)


@pytest.mark.parametrize("boxes", [moving(12), None])
def test_only_three_fresh_wrong_readings_in_a_row_are_a_repeat(boxes):
    texts = [WRONG] * 2 + [PLATE] * 3 + [WRONG] * 4 + [""] * 3
    rows = [seen(box, raw_text=text) for box, text in zip(moving(12), texts, strict=True)]
    failures = analysed(rows, boxes).failures
    assert (failures.readings, failures.repeated_wrong, failures.longest_repeat) == (12, 4, 4)
    rows[6]["read"] = rows[7]["read"] = False
    failures = analysed(rows, boxes).failures
    assert (failures.readings, failures.repeated_wrong, failures.longest_repeat) == (10, 0, None)


def test_a_clip_has_frozen_regions_but_no_stability():
    found = analysed([seen(box_at(0), "AZH5611")] * 4)
    assert found.stability is None and not found.failures.motion_known
    assert (found.failures.frozen_by_detector, found.failures.repeated_wrong) == (4, 4)


def test_collapse_is_counted_with_and_without_the_vote():
    rows = [seen(box) for box in moving(5)]
    rows[3] |= {"raw_text": "AZH5611"}
    by_vote = analysed(rows, moving(5)).by_vote
    collapsed = {vote: counts.types["collapse"] for vote, counts in by_vote.items()}
    assert collapsed == {"none": 1, "window": 0, "track": 0}


def test_still_images_have_error_types_and_nothing_temporal():
    found = analysed([seen(box_at(0), WRONG)] * 3, moving(3), stills=True)
    assert {vote: each.types["digit"] for vote, each in found.by_vote.items()} == {"none": 3}
    assert found.stability is None and found.failures is None


def test_boxes_in_frames_that_the_result_lacks_are_refused():
    result = tracked([seen(box_at(0))] * 2)
    result.entries[0].sightings["lot"].frames[1] = 7
    with pytest.raises(InputError, match="do not match the frames of lot"):
        errors_of(result)
