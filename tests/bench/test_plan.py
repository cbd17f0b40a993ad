import pytest

from lprbench.bench.plan import make_plan
from lprbench.bench.suite import load_suite
from lprbench.data.datasets import load_dataset
from lprbench.data.records import fingerprint
from lprbench.models.model import Provenance
from tests.plates import write_crops


@pytest.mark.parametrize(
    ("trained_on", "seen_split", "role"),
    [
        ((), None, None),
        (("other",), None, "cross"),
        (("lot/train",), None, "intra"),
        (("Renamed",), None, "intra"),
        (("old-name",), "train", "intra"),
        (("synthetic",), "val", None),
    ],
)
def test_a_datasets_role_survives_renaming(tmp_path, trained_on, seen_split, role):
    for split in ("train", "val", "test"):
        write_crops(tmp_path / "lot" / split, 3, split)
    suite = load_suite("quick", datasets=[{"path": tmp_path / "lot", "name": "Renamed"}], limit=1)
    (planned,) = make_plan(suite, tmp_path).datasets
    seen = [fingerprint(load_dataset(tmp_path / "lot").split(seen_split))] if seen_split else []
    assert planned.dataset.name == "Renamed"
    assert planned.role_for(Provenance(variant="v", trained_on=trained_on, seen=seen)) == role
