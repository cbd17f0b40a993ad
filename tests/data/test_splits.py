import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.data.records import Plate, Sample
from lprbench.data.splits import group_ids, hold_out, split_named

scenes = st.lists(
    st.tuples(
        st.sampled_from([None, None, *"uvw"]), st.lists(st.sampled_from("ABCDEFGH"), max_size=2)
    ),
    max_size=20,
)


def samples_of(rows):
    return [
        Sample(f"{index}.jpg", "", tuple(map(Plate, texts)), "train", track)
        for index, (track, texts) in enumerate(rows)
    ]


def identities(samples):
    return {s.track for s in samples if s.track} | {p.text for s in samples for p in s.plates}


@given(scenes, st.floats(0, 0.9), st.integers(0, 9))
def test_nothing_is_lost_or_shared_and_order_does_not_matter(rows, fraction, seed):
    samples = samples_of(rows)
    kept, held = hold_out(samples, fraction, seed)
    assert sorted(s.name for s in kept + held) == sorted(s.name for s in samples)
    assert not identities(kept) & identities(held)
    assert kept or not samples
    assert hold_out(samples[::-1], fraction, seed)[1] == held[::-1]


def test_the_share_is_met_and_the_seed_matters():
    samples = samples_of((None, [f"A{number}"]) for number in range(200))
    first, second = (hold_out(samples, 0.1, seed)[1] for seed in (0, 1))
    assert len(first) == len(second) == 20
    assert first != second


def test_the_smallest_group_is_held_where_all_exceed_the_share():
    samples = samples_of([("long", [])] * 12 + [("short", [])] * 8)
    assert {sample.track for sample in hold_out(samples, 0.1, 0)[1]} == {"short"}


def test_groups_are_linked_by_track_or_text():
    keys = [
        ("t", "A"),
        (None, "C"),
        ("u", "B"),
        ("t", "B"),
        (None, None),
        (None, None),
        ("C", None),
    ]
    assert group_ids(keys) == [0, 1, 0, 0, 2, 3, 4]


@pytest.mark.parametrize(
    ("split", "names"),
    [
        ("train", ["Training", "train2017", "instances_train", "1.Training"]),
        ("val", ["valid", "Validation", "gt_val"]),
        ("test", ["testing", "TEST", "test_set"]),
        (None, ["trainval", "train_station", "contest", "valencia", "images"]),
    ],
)
def test_split_names(split, names):
    assert {split_named(name) for name in names} == {split}
