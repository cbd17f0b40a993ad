"""lprbench train"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from lprbench.errors import InputError

Device = Literal["auto", "cpu", "cuda"]


def train(
    model: Annotated[str | None, Option(help="The catalogue model to train.")] = None,
    init: Annotated[
        str | None, Option(help="A checkpoint or a trained model to start from.")
    ] = None,
    dataset: Annotated[
        list[Path] | None, Option(help="A dataset to train on. Repeat it; all get equal shares.")
    ] = None,
    validate_on: Annotated[
        list[Path] | None, Option(help="A dataset that only validates. Repeatable.")
    ] = None,
    synthetic: Annotated[
        list[str] | None, Option(metavar="REGION", help="Add synthetic plates, such as eu or kr.")
    ] = None,
    fonts: Annotated[
        list[Path] | None, Option(help="A folder of more typefaces for synthetic plates.")
    ] = None,
    recipe: Annotated[
        str | None, Option(help="A preset or a YAML file. [default: 'default', or 'detector']")
    ] = None,
    backbone: Annotated[
        str | None, Option(help="ImageNet weights to download, by their name in timm.")
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="The length of the run.")] = None,
    epochs: Annotated[int | None, Option(min=1, help="The same, in passes over the data.")] = None,
    batch_size: Annotated[int | None, Option(help="Over all processes together.")] = None,
    learning_rate: Annotated[float | None, Option(help="The highest rate.")] = None,
    validate_every: Annotated[int | None, Option(help="Steps between validations.")] = None,
    precision: Annotated[str | None, Option(help="auto, fp32, bf16 or fp16.")] = None,
    seed: Annotated[list[int] | None, Option(help="Repeat it to train once for each.")] = None,
    variant: Annotated[str | None, Option(help="Names these weights. [default: custom]")] = None,
    out: Annotated[Path, Option(help="The folder for weights and plots.")] = Path("trained_models"),
    device: Annotated[Device, Option(help="auto takes a GPU where there is one.")] = "auto",
    threads: Annotated[int | None, Option(min=1, max=1024, help="CPU threads.")] = None,
    workers: Annotated[
        int | None, Option(min=0, max=256, help="Batch loaders. [default: up to 8 a GPU, or none]")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Start again, and replace an earlier run's files.")
    ] = False,
) -> None:
    """Train a reader or a detector. Flags override the recipe. Repeat a command to resume it."""
    import cv2
    import torch

    from lprbench.cli.training_display import show_trained, show_training
    from lprbench.training.hardware import open_hardware
    from lprbench.training.job import Job
    from lprbench.training.recipe import load_recipe
    from lprbench.training.starting import default_preset

    if steps and epochs:
        raise InputError("Give either --steps or --epochs.")
    recipe = recipe or default_preset(model, init)
    if fonts and not synthetic and load_recipe(recipe, {}).synthetic is None:
        raise InputError("--fonts is for synthetic plates. Add --synthetic REGION.")
    overrides = _given(
        model=model,
        init=init,
        datasets=dataset or None,
        validate_on=validate_on or None,
        synthetic=_given(regions=synthetic or None, fonts=fonts or None) or None,
        backbone=backbone,
        steps=steps,
        epochs=epochs,
        batch_size=batch_size,
        optimiser=_given(learning_rate=learning_rate) or None,
        validate_every=validate_every,
        precision=precision,
        seeds=seed or None,
        variant=variant,
    )
    settings = load_recipe(recipe, overrides)
    if threads:
        torch.set_num_threads(threads)
        cv2.setNumThreads(threads)
    with open_hardware(device, settings.precision) as hardware:
        with show_training(quiet=not hardware.leads) as display:
            job = Job(settings, hardware, display)
            loaders = hardware.loader_processes if workers is None else workers
            trained = list(job.run(out, force, loaders))
        if trained:
            show_trained(trained, job.score_name)


def _given(**flags: object) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}
