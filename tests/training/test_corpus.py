import pytest

from lprbench.data.datasets import load_dataset
from lprbench.data.records import fingerprint
from lprbench.errors import InputError
from lprbench.models.checkpoint import read_card
from lprbench.training import corpus as corpus_module
from lprbench.training.corpus import Corpus
from lprbench.training.recipe import Recipe
from tests.training.toys import Log, train, write_crops, write_handful, write_scenes

MANY = [f"A{number}" for number in range(10)] * 2


def corpus_of(kind="ctc", log=None, **settings):
    return Corpus(Recipe(steps=1, **settings), kind, log or Log())


def texts(items):
    return {item.text for item in items}


@pytest.fixture
def split_set(tmp_path):
    for split, plates in {"train": ["A1", "가2"], "val": ["B1"], "test": ["C1"]}.items():
        write_crops(tmp_path / "cars" / split, plates)
    return tmp_path / "cars"


def test_the_test_split_is_left_alone(split_set):
    (split_set / "test/test-0.png").write_bytes(b"reading this would be reported")
    log, dataset = Log(), load_dataset(split_set)

    corpus = corpus_of(datasets=[split_set], log=log)

    assert texts(corpus.labelled[0].items) == {"A1", "가2"}
    assert texts(corpus.validation["cars"]) == {"B1"}
    seen = [fingerprint(dataset.split(split)) in corpus.seen for split in ("train", "val", "test")]
    assert seen == [True, True, False]
    assert corpus.characters() == set("A1가2")
    assert not log.notes


@pytest.mark.parametrize(
    ("key", "split", "message"),
    [
        ("datasets", "test", "no training split"),
        ("datasets", "val", "no training split"),
        ("validate_on", "test", "never validated on"),
    ],
)
def test_a_split_given_by_itself_keeps_its_purpose(split_set, key, split, message):
    with pytest.raises(InputError, match=message):
        corpus_of(**{key: [split_set / split]})


def test_a_set_without_splits_is_cut_by_plate_and_marked_as_seen(tmp_path):
    folder, log = write_crops(tmp_path / "cars", MANY), Log()

    corpus = corpus_of(datasets=[folder], log=log)

    assert len(corpus.labelled[0].items) == 18 and len(corpus.validation["cars"]) == 2
    assert not texts(corpus.labelled[0].items) & texts(corpus.validation["cars"])
    assert corpus.seen == [fingerprint(load_dataset(folder).samples)]
    assert "has no splits" in log.notes and "2 of its 20 images are held out" in log.notes


def test_a_training_folder_counts_as_seen_after_validation_was_cut_from_it(tmp_path):
    write_crops(tmp_path / "cars/train", MANY)
    write_crops(tmp_path / "cars/val", ["B1"])

    seen = corpus_of(datasets=[tmp_path / "cars"]).seen

    assert fingerprint(load_dataset(tmp_path / "cars/train").samples) in seen
    assert fingerprint(load_dataset(tmp_path / "cars/val").samples) not in seen


def test_it_says_when_another_set_brings_test_or_validation_plates(split_set, tmp_path):
    log, extra = Log(), write_crops(tmp_path / "extra/train", ["B1", "C1"]).parent
    write_crops(extra / "val", ["D1"])
    write_crops(extra / "test", ["E1"])

    corpus_of(datasets=[split_set, extra], log=log)

    tests, validations = log.notes.splitlines()
    assert "1 of the 1 test plates of cars" in tests and "training plates of extra" in tests
    assert "1 of the 1 validation plates of cars" in validations


def test_a_validation_set_is_seen_but_not_trained_on(split_set):
    corpus = corpus_of(validate_on=[split_set], synthetic={})

    assert corpus.trained_on == ["synthetic"]
    assert list(corpus.validation) == ["cars"]
    assert corpus.seen == [fingerprint(load_dataset(split_set).split("val"))]


def test_a_set_without_character_boxes_validates_a_character_detector_but_cannot_train_it(tmp_path):
    plain = write_handful(tmp_path / "plain", character_boxes=False)
    log, sets = Log(), [plain, write_handful(tmp_path / "boxed")]

    corpus = corpus_of("character-boxes", log, datasets=sets)

    assert corpus.trained_on == ["boxed"]
    assert list(corpus.validation) == ["plain", "boxed"]
    assert "plain: left out 4" in log.notes and "no character boxes" in log.notes
    with pytest.raises(InputError, match="nothing that this model can train on"):
        corpus_of("character-boxes", datasets=[plain])


def test_it_says_which_plates_cannot_be_shuffled(tmp_path):
    log, plain = Log(), write_handful(tmp_path / "plain", character_boxes=False)

    corpus_of(log=log, datasets=[plain], augmentation={"shuffle_characters": 0.5})

    assert "4 of 4 plates have no character boxes" in log.notes


def test_crops_cannot_train_a_detector(split_set):
    with pytest.raises(InputError, match="nothing that this model can train on"):
        corpus_of("plate-boxes", datasets=[split_set])


def test_a_damaged_image_is_reported_before_training(split_set):
    (split_set / "train/train-0.png").write_bytes(b"not an image")
    log = Log()

    corpus = corpus_of(datasets=[split_set], log=log)

    assert texts(corpus.labelled[0].items) == {"가2"}
    assert "train/train-0.png" in log.notes


def test_examples_beyond_the_memory_budget_are_read_from_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus_module, "_BYTES_IN_MEMORY", 20_000)

    items = corpus_of(datasets=[write_handful(tmp_path / "cars")]).labelled[0].items

    assert [item.held is not None for item in items] == [True, True, False, False]
    assert items[3].example().image.shape == items[0].example().image.shape


@pytest.mark.parametrize(
    ("settings", "reason"), [({}, "too long"), ({"alphabet": "ab12"}, "outside the alphabet")]
)
def test_labels_that_the_model_cannot_give_are_reported_not_cut(tmp_path, settings, reason):
    write_crops(tmp_path / "cars/train", ["AB12AB12", "ABC12AB12"])
    write_crops(tmp_path / "cars/val", ["ABC21AB21"])
    write_crops(tmp_path / "cars/test")
    log = Log()

    (run,) = train(tmp_path, log, datasets=[tmp_path / "cars"], **settings)

    assert "left out 1 of its plates (train/train-1.png)" in log.notes and reason in log.notes
    assert read_card(run.outputs.weights).notes["run"]["datasets"] == {"cars": [1, 1]}
    assert run.validation.sets["cars"]["n"] == 1


def test_loose_boxes_shrink_but_the_set_is_still_recognised(tmp_path):
    folder = write_handful(tmp_path / "scenes", write_scenes)

    corpus = corpus_of("plate-boxes", datasets=[{"path": folder, "box_scale": [0.75, 0.5]}])

    for items in (corpus.labelled[0].items, corpus.validation["scenes"]):
        assert items[0].example().boxes.tolist() == [[6, 8, 30, 16]]
    assert fingerprint(load_dataset(folder).split("train")) in corpus.seen
