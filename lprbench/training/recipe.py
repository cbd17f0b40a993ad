"""The recipe: everything that decides which weights a training run gives."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator, model_validator

from lprbench.config import Config, load_yaml, validate
from lprbench.data.synth.spec import SynthSpec
from lprbench.errors import InputError, choices_hint
from lprbench.models.contract import Fraction

PRESETS = Path(__file__).with_name("recipes")

Count = Annotated[int, Field(ge=1, le=10**9)]
Degrees = Annotated[float, Field(ge=0, le=45)]
Margin = Annotated[float, Field(ge=-0.25, le=2)]
Side = Annotated[int, Field(ge=32, le=4096, multiple_of=32)]
Seed = Annotated[int, Field(ge=0, le=10**6)]
TestShare = Annotated[float, Field(gt=0, le=0.9)]
Precision = Literal["auto", "fp32", "bf16", "fp16"]


class DatasetUse(Config):
    path: Path
    layout: str | None = None
    encoding: str | None = None
    name: str | None = None
    """What the checkpoint calls it, in place of its folder's name."""
    test_share: TestShare | None = None
    """Cut the test and validation splits that it lacks, as a suite with this key does."""
    weight: PositiveFloat = 1
    """Its share of the examples, whatever its size."""
    box_scale: tuple[PositiveFloat, PositiveFloat] = (1, 1)
    """Multiplies the width and height of its plate boxes, for a set that is labelled loosely."""

    @model_validator(mode="before")
    @classmethod
    def _a_path_alone_will_do(cls, value: object) -> object:
        return {"path": value} if isinstance(value, str | Path) else value


class Optimiser(Config):
    name: Literal["adamw", "adam", "adadelta", "sgd", "muon"] = "adamw"
    learning_rate: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0
    momentum: Annotated[float, Field(ge=0, lt=1)] = 0.9
    """SGD's momentum, Adam's first beta, or Adadelta's rho."""
    clip_norm: PositiveFloat | None = None


class Schedule(Config):
    kind: Literal["constant", "cosine", "milestones", "plateau"] = "constant"
    warmup: Fraction = 0
    """The share of the run over which the rate rises from zero."""
    milestones: tuple[Fraction, ...] = ()
    """Shares of the run after which the rate is multiplied by `factor`."""
    patience: Count = 5
    """For `plateau`: validations without a gain before the rate is multiplied by `factor`."""
    factor: Fraction = 0.1


class Augmentation(Config):
    """Chances, and the largest changes. The defaults change nothing."""

    shuffle_characters: Fraction = 0
    reframe: Fraction = 0
    """The chance that the next four apply."""
    margin: tuple[Margin, Margin] = (0, 0)
    """The least and the most added to each side, as a share of the shorter side."""
    rotation: Degrees = 0
    shear: Degrees = 0
    perspective: Annotated[float, Field(ge=0, le=0.25)] = 0
    zoom: Annotated[float, Field(ge=1, le=16)] = 1
    """For scenes: the most that a part is magnified."""
    mirror: Fraction = 0
    """For scenes: the chance that left and right change places."""
    hue: Fraction = 0
    saturation: Fraction = 0
    brightness: Fraction = 0
    contrast: Fraction = 0
    grayscale: Fraction = 0
    shadow: Fraction = 0
    blur: Fraction = 0

    @field_validator("margin")
    @classmethod
    def _least_comes_first(cls, margin: tuple[float, float]) -> tuple[float, float]:
        if margin[0] > margin[1]:
            raise ValueError("give the smaller margin first")
        return margin


class Recipe(Config):
    format_version: Literal[1] = 1
    model: str | None = None
    init: str | None = None
    """Trained weights to start from: a checkpoint, or the name of a trained model."""
    backbone: str | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    """Changes to the architecture's options."""
    input: dict[str, Any] = Field(default_factory=dict)
    """Changes to the architecture's input."""
    thresholds: dict[
        Literal["score_threshold", "iou_threshold"], Annotated[float, Field(ge=0, le=1)]
    ] = Field(default_factory=dict)
    """For networks that give boxes. Validation uses them, and the checkpoint keeps them."""
    training_size: tuple[Side, Side] | None = None
    """For YOLOv12: a smaller height and width to learn at. Validation uses the input's own."""
    alphabet: Annotated[str, Field(min_length=1)] | None = None

    datasets: tuple[DatasetUse, ...] = ()
    validate_on: tuple[DatasetUse, ...] = ()
    validation_share: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    synthetic: SynthSpec | None = None
    synthetic_weight: PositiveFloat = 1
    synthetic_validation: Annotated[int, Field(ge=1, le=100_000)] = 500
    augmentation: Augmentation = Augmentation()

    steps: Count | None = None
    epochs: Count | None = None
    batch_size: Annotated[int, Field(ge=2, le=65_536)] = 64
    optimiser: Optimiser = Optimiser()
    schedule: Schedule = Schedule()
    label_smoothing: Fraction = 0
    precision: Precision = "auto"
    validate_every: Count | None = None
    """Steps; one epoch if left out."""
    patience: Count | None = None
    """Validations without a gain before training stops."""

    seeds: Annotated[tuple[Seed, ...], Field(min_length=1)] = (0,)
    variant: Annotated[str, Field(pattern=r"^\w[\w.+-]{0,63}$")] = "custom"
    save_as: Literal["fp32", "fp16"] = "fp32"

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if (self.steps is None) == (self.epochs is None):
            raise ValueError("give either 'steps' or 'epochs'")
        return self


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def load_recipe(
    name_or_path: str, overrides: dict[str, Any], source: str = "The command line"
) -> Recipe:
    """A preset or a YAML file, with the `overrides` from `source` laid over it key by key."""
    path = Path(name_or_path)
    if path.suffix.lower() not in (".yaml", ".yml"):
        if name_or_path not in preset_names():
            hint = choices_hint(name_or_path, preset_names())
            raise InputError(f"Unknown recipe '{name_or_path}'. {hint} A YAML file works too.")
        path = PRESETS / f"{name_or_path}.yaml"
    content = _anchored(load_yaml(path, Recipe).model_dump(), path.parent)
    if overrides.keys() & {"steps", "epochs"}:
        content |= {"steps": None, "epochs": None}
    return validate(_merged(content, overrides), Recipe, source)


def _anchored(content: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Paths in a recipe start from its folder, so that it means the same from anywhere."""
    for use in (*content["datasets"], *content["validate_on"]):
        use["path"] = folder / use["path"].expanduser()
    if synthetic := content["synthetic"]:
        synthetic["fonts"] = [folder / each.expanduser() for each in synthetic["fonts"]]
    if content["init"] and Path(content["init"]).suffix:
        content["init"] = str(folder / Path(content["init"]).expanduser())
    return content


def _merged(content: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    merged = dict(content)
    for key, value in overrides.items():
        below = content.get(key)
        nested = isinstance(value, dict) and isinstance(below, dict)
        merged[key] = _merged(content[key], value) if nested else value
    return merged
