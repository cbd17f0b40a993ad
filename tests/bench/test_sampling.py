from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from lprbench.bench.sampling import limit_dataset
from lprbench.data.records import Dataset, Sample


@given(st.lists(st.sampled_from([None, "a", "b", "c"]), min_size=1), st.integers(1, 12))
def test_a_limit_keeps_whole_tracks_and_says_so(tracks, limit):
    samples = [Sample(f"{i}.jpg", "", (), track=track) for i, track in enumerate(tracks)]
    limited = limit_dataset(Dataset("d", "csv", samples), limit)
    kept = Counter(sample.track for sample in limited.samples)
    assert kept and all(kept[track] == tracks.count(track) for track in kept if track)
    assert kept.total() <= limit or (len(kept) == 1 and None not in kept)
    assert bool(limited.notes) == (kept.total() < len(samples))
    backwards = limit_dataset(Dataset("d", "csv", samples[::-1]), limit)
    assert backwards.samples[::-1] == limited.samples
