"""The recipe's data, sorted into what trains and what validates. No test image is read."""

from collections import defaultdict
from dataclasses import replace

from lprbench.data.datasets import load_dataset
from lprbench.data.images import UnreadableImage, read_image
from lprbench.data.records import Dataset, Sample, fingerprint
from lprbench.data.splits import hold_out
from lprbench.data.synth.dataset import synthetic_dataset
from lprbench.data.synth.generator import Generator
from lprbench.errors import InputError
from lprbench.training.examples import with_scaled_boxes
from lprbench.training.history import Observer
from lprbench.training.missing_splits import cut_missing_splits
from lprbench.training.overlap import overlap_notes
from lprbench.training.recipe import DatasetUse, Recipe
from lprbench.training.sources import SYNTHETIC, Item, LabelledSource, Misfit, SyntheticSource

# Examples are kept decoded up to this size; the rest are read from disk each time.
_BYTES_IN_MEMORY = 1 << 30
# One cut serves every seed, so that their scores can be compared.
_CUT_SEED = 0
_SYNTHETIC_PROBES = 100


class Corpus:
    def __init__(self, recipe: Recipe, decoder_kind: str, observer: Observer) -> None:
        self._recipe, self._kind, self._observer = recipe, decoder_kind, observer
        self._room = _BYTES_IN_MEMORY
        self._names: set[str] = set()
        self._judges: dict[str, list[Sample]] = {}
        self.labelled: list[LabelledSource] = []
        self.synthetic: SyntheticSource | None = None
        self.validation: dict[str, list[Item]] = {}
        self.seen: list[str] = []
        for use in recipe.datasets:
            self._add_training_set(use)
        for use in recipe.validate_on:
            self._add_validation_set(use)
        for note in overlap_notes(self.labelled, self._judges):
            observer.note(note)
        self._add_synthetic()
        self._require_training_data()
        if not self.validation:
            raise InputError(
                "There are no plates to validate on. Add --validate-on PATH, or train on more "
                "plates, from at least two vehicles or videos."
            )

    @property
    def trained_on(self) -> list[str]:
        return [source.name for source in self.labelled] + [SYNTHETIC] * bool(self.synthetic)

    def characters(self) -> set[str]:
        found = {each for source in self.labelled for item in source.items for each in item.text}
        return found | set(self.synthetic.generator.alphabet if self.synthetic else ())

    def leave_out(self, misfit: Misfit) -> None:
        """Stop training on the labels that the model cannot give. Validation still counts them."""
        for source in self.labelled:
            by_reason = defaultdict(list)
            for item in source.items:
                by_reason[misfit(item.text)].append(item)
            source.items = by_reason.pop(None, [])
            for reason, items in by_reason.items():
                names = [item.sample.name for item in items]
                self._report(source.name, names, "plates", f"the label {reason}")
        self.labelled = [source for source in self.labelled if source.items]
        if self.synthetic and not self.synthetic.scenes:
            self.synthetic.misfit = misfit
            texts = (self.synthetic.render(index).text for index in range(_SYNTHETIC_PROBES))
            for reason in sorted(set(filter(None, map(misfit, texts)))):
                self._observer.note(f"{SYNTHETIC}: a plate is left out if its label {reason}.")
        self._require_training_data()

    def _add_training_set(self, use: DatasetUse) -> None:
        dataset = self._load(use)
        training, validation = dataset.split("train"), dataset.split("val")
        if not dataset.has_splits:
            training = dataset.samples
            self._observer.note(
                f"{dataset.name} has no splits, so all of it is used. "
                "'lprbench run' will refuse to score these weights on it."
            )
        if not training:
            raise InputError(
                f"{use.path} has no training split, and other splits are never trained on. "
                "To validate on its 'val' split, give it to --validate-on."
            )
        # Where the validation split was cut from a training folder, that folder is both together.
        parts = [training, validation, training + validation] if validation else [training]
        touched = [fingerprint(samples) for samples in parts]
        if not validation:
            training, validation = hold_out(training, self._recipe.validation_share, _CUT_SEED)
            self._observer.note(
                f"{dataset.name} has no validation split, so {len(validation):,} of its "
                f"{len(training) + len(validation):,} images are held out, by track and plate text."
            )
        if use.box_scale != (1, 1):
            training, validation = (
                [with_scaled_boxes(sample, *use.box_scale) for sample in samples]
                for samples in (training, validation)
            )
        items = self._items(dataset.name, training, self._kind == "character-boxes")
        augmentation = self._recipe.augmentation
        if items:
            self.labelled.append(LabelledSource(dataset.name, use.weight, items, augmentation))
        if items and augmentation.shuffle_characters and self._kind != "plate-boxes":
            self._say_what_is_not_shuffled(dataset.name, items)
        if self._validate_on(dataset.name, validation) or items:
            self.seen += touched

    def _add_validation_set(self, use: DatasetUse) -> None:
        dataset = self._load(use)
        samples = dataset.split("val") if dataset.has_splits else dataset.samples
        if not samples:
            raise InputError(
                f"{use.path} has no 'val' split, and a test split is never validated on. "
                "Give another folder to --validate-on."
            )
        if not dataset.has_splits:
            self._observer.note(
                f"{dataset.name} has no splits, so all of it validates. "
                "'lprbench run' will refuse to score these weights on it."
            )
        if self._validate_on(dataset.name, samples):
            self.seen.append(fingerprint(samples))

    def _add_synthetic(self) -> None:
        if self._recipe.synthetic is None:
            return
        scenes = self._kind == "plate-boxes"
        spec = self._recipe.synthetic.model_copy(update={"kind": "scenes" if scenes else "crops"})
        generator = Generator(spec, "train")
        self.synthetic = SyntheticSource(self._recipe.synthetic_weight, generator, scenes)
        if not self.validation:
            dataset = synthetic_dataset(spec, {"val": self._recipe.synthetic_validation})
            self._validate_on(SYNTHETIC, dataset.samples)
            self._observer.note("Validating on synthetic plates, which says little of real ones.")

    def _load(self, use: DatasetUse) -> Dataset:
        dataset = load_dataset(use.path, use.layout, use.encoding)
        dataset.name = use.name or dataset.name
        if use.test_share and cut_missing_splits(dataset, use.test_share):
            # Whole, or cut in another way, its test plates would include training plates.
            self.seen.append(fingerprint(dataset.samples))
        if dataset.name in self._names:
            raise InputError(
                f"Two datasets are named '{dataset.name}'. Give each one once (a training set's "
                "'val' split validates already), and in folders of different names."
            )
        self._names.add(dataset.name)
        if dataset.has_splits:
            self._judges[f"test plates of {dataset.name}"] = dataset.split("test")
        for note in dataset.notes:
            self._observer.note(f"{dataset.name}: {note}")
        names = [skipped.name for skipped in dataset.skipped]
        self._report(dataset.name, names, "files", "'lprbench data inspect' says why")
        return dataset

    def _validate_on(self, name: str, samples: list[Sample]) -> bool:
        items = self._items(name, samples, need_character_boxes=False)
        usable = any(item.sample.plates for item in items)
        if usable:
            self.validation[name] = items
            self._judges[f"validation plates of {name}"] = samples
        return usable

    def _items(self, name: str, samples: list[Sample], need_character_boxes: bool) -> list[Item]:
        """Every usable example, read once now so that a bad image cannot end a long run."""
        items: list[Item] = []
        faults: dict[tuple[str, str], list[str]] = defaultdict(list)
        for done, sample in enumerate(samples, 1):
            wanted = []
            plates = [None] if self._kind == "plate-boxes" else sample.plates
            for item in (Item(sample, plate) for plate in plates):
                if lack := item.lacks(need_character_boxes):
                    faults["labels", f"they have no {lack}"].append(sample.name)
                else:
                    wanted.append(item)
            try:
                items += self._read(sample, wanted) if wanted else []
            except UnreadableImage as error:
                faults["images", error.reason].append(sample.name)
            self._observer.advance(f"Reading {name}", done, len(samples))
        for (things, reason), names in faults.items():
            self._report(name, names, things, reason)
        return items

    def _read(self, sample: Sample, wanted: list[Item]) -> list[Item]:
        image = read_image(sample)
        examples = [item.cut_from(image) for item in wanted]
        self._room -= sum(example.image.nbytes for example in examples)
        if self._room < 0:
            return wanted
        return [replace(item, held=each) for item, each in zip(wanted, examples, strict=True)]

    def _say_what_is_not_shuffled(self, name: str, items: list[Item]) -> None:
        if count := sum(bool(item.lacks(need_character_boxes=True)) for item in items):
            self._observer.note(
                f"{name}: {count:,} of {len(items):,} plates have no character boxes, "
                "so their characters are not shuffled."
            )

    def _report(self, dataset: str, names: list[str], things: str, reason: str) -> None:
        if names:
            shown = ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")
            self._observer.note(
                f"{dataset}: left out {len(names):,} of its {things} ({shown}): {reason}."
            )

    def _require_training_data(self) -> None:
        if not self.trained_on:
            raise InputError(
                "There is nothing that this model can train on. "
                "Give a --dataset with the labels that it needs, or --synthetic REGION."
            )
