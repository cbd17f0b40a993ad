import pytest
import timm
import torch
from safetensors.torch import load_file

from lprbench.errors import InputError
from lprbench.models.architectures import ARCHITECTURES, build_network
from lprbench.models.checkpoint import read_card
from lprbench.training import objectives
from lprbench.training.backbones import load_backbone
from lprbench.training.recipe import load_recipe, preset_names
from tests.training.toys import TINY, Log, train, write_handful, write_scenes


class Interrupting(Log):
    def validated(self, validation, steps):
        raise KeyboardInterrupt


@pytest.fixture
def cars(tmp_path):
    return write_handful(tmp_path / "cars")


def same_weights(first, second):
    ours, theirs = load_file(first.outputs.weights), load_file(second.outputs.weights)
    return all(torch.equal(ours[name], theirs[name]) for name in ours)


@pytest.mark.parametrize(
    ("preset", "precision"),
    [*((name, "fp32") for name in preset_names()), ("default", "bf16"), ("default", "fp16")],
)
def test_an_interrupted_run_ends_as_an_unbroken_one(preset, precision, cars, tmp_path):
    base = load_recipe(preset, TINY | {"precision": precision, "validate_every": 2}).model_dump()
    unbroken, resumed = Log(), Log()
    (whole,) = train(tmp_path / "whole", unbroken, base=base, datasets=[cars])
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, Interrupting(), base=base, datasets=[cars])

    (run,) = train(tmp_path, resumed, base=base, datasets=[cars])

    assert "after step 2" in resumed.notes
    assert resumed.validations == unbroken.validations[1:]
    assert same_weights(run, whole)
    assert not run.outputs.state.exists()


def test_a_changed_run_is_never_resumed(cars, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, Interrupting(), datasets=[cars])

    with pytest.raises(InputError, match=r"unfinished run that differs in: batch_size\."):
        train(tmp_path, datasets=[cars], batch_size=2)
    table = cars / "train/annotations.csv"
    table.write_text(table.read_text().replace("AB1", "BA1"))
    with pytest.raises(InputError, match=r"differs in: labels\."):
        train(tmp_path, datasets=[cars])

    log = Log()
    train(tmp_path, log, force=True, datasets=[cars])
    assert log.validations[0].step == 1


def test_a_later_seeds_changed_run_is_refused_before_the_first_trains(cars, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, Interrupting(), datasets=[cars], seeds=[1])

    with pytest.raises(InputError, match=r"seed1\.unfinished is an unfinished run"):
        train(tmp_path, datasets=[cars], seeds=[0, 1], steps=5)
    assert not list(tmp_path.glob("*.safetensors"))


def test_a_run_never_replaces_the_weights_that_it_starts_from(cars, tmp_path):
    (parent,) = train(tmp_path, datasets=[cars])

    with pytest.raises(InputError, match="which it starts from"):
        train(tmp_path, force=True, datasets=[cars], init=str(parent.outputs.weights))


def test_a_full_gpu_asks_for_a_smaller_batch(cars, tmp_path, monkeypatch):
    def run_out(*arguments):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(torch.Tensor, "backward", run_out)
    with pytest.raises(InputError, match="Lower --batch-size"):
        train(tmp_path, datasets=[cars])


def test_a_damaged_state_is_named(cars, tmp_path):
    (tmp_path / "multi-task-lr-mini-custom-seed0.unfinished").write_bytes(b"cut short")

    with pytest.raises(InputError, match=r"seed0\.unfinished is damaged"):
        train(tmp_path, datasets=[cars])


def test_finished_seeds_are_kept_and_other_runs_never_overwritten(cars, tmp_path):
    (first,) = train(tmp_path, datasets=[cars])
    written, log = first.outputs.weights.stat().st_mtime_ns, Log()

    again, second = train(tmp_path, log, datasets=[cars], seeds=[0, 1])
    with pytest.raises(InputError, match="already exists, from a run that differs in: steps"):
        train(tmp_path, datasets=[cars], steps=5)

    assert "already trained" in log.notes
    assert again.outputs.weights.stat().st_mtime_ns == written
    assert read_card(second.outputs.weights).provenance.seed == 1
    assert not same_weights(first, second)


def test_two_runs_cannot_share_their_files(cars, tmp_path):
    (run,) = train(tmp_path, datasets=[cars])

    with run.outputs.locked(), pytest.raises(InputError, match="Another process"):
        train(tmp_path, force=True, datasets=[cars])


def test_loader_processes_do_not_change_the_weights(cars, tmp_path):
    settings = {"datasets": [cars], "augmentation": {"brightness": 0.5}, "synthetic": {}}

    assert same_weights(
        *train(tmp_path / "a", **settings), *train(tmp_path / "b", workers=1, **settings)
    )


def test_training_stops_early_and_keeps_its_best_weights(cars, tmp_path):
    log, settings = Log(), {"datasets": [cars], "optimiser": {"learning_rate": 0.1}}

    (run,) = train(tmp_path, log, steps=500, patience=3, **settings)
    (short,) = train(tmp_path / "short", steps=run.validation.step, **settings)

    assert len(log.validations) < 500 and "Stopped early" in log.notes
    assert (run.validation.score, run.validation.tie_break) == max(
        (each.score, each.tie_break) for each in log.validations
    )
    assert same_weights(run, short)


def test_a_run_that_diverges_says_so_and_writes_no_weights(cars, tmp_path):
    with pytest.raises(InputError, match="lower --learning-rate"):
        train(tmp_path, datasets=[cars], optimiser={"learning_rate": 1e30})

    assert not list(tmp_path.glob("*.safetensors"))


def test_fine_tuning_keeps_weights_and_history_and_grows_the_alphabet(cars, tmp_path):
    (parent,) = train(tmp_path, datasets=[cars])
    korean, log = write_handful(tmp_path / "korean", texts=["1가", "2나"]), Log()
    still = {"steps": 1, "batch_size": 2, "optimiser": {"learning_rate": 1e-12}, "seeds": [1]}

    (child,) = train(tmp_path, log, base=still, init=str(parent.outputs.weights), datasets=[korean])

    before, after = read_card(parent.outputs.weights), read_card(child.outputs.weights)
    assert "".join(after.contract.decoder.alphabet) == "12AB가나"
    assert after.provenance.trained_on == ("cars", "korean")
    assert set(before.provenance.seen) < set(after.provenance.seen)
    kernels = [load_file(run.outputs.weights)["trunk.0.0.weight"] for run in (parent, child)]
    assert torch.allclose(*kernels)
    assert "afresh" not in log.notes
    assert str(tmp_path) not in after.model_dump_json()


def test_another_family_lends_the_layers_that_it_shares(cars, tmp_path):
    still = {"steps": 1, "batch_size": 2, "optimiser": {"learning_rate": 1e-12}, "datasets": [cars]}
    (parent,) = train(tmp_path, base=still, model="crnn-mini", seeds=[5])
    init = str(parent.outputs.weights)

    (child,) = train(tmp_path, log := Log(), base=still, model="rare-mini", init=init)

    assert "start afresh" in log.notes
    name = "sequence.0.linear.weight"
    assert torch.allclose(*(load_file(run.outputs.weights)[name] for run in (parent, child)))
    with pytest.raises(InputError, match="shares no layer"):
        train(tmp_path, base=still, model="vitstr-mini", init=init)


@pytest.mark.parametrize(
    ("model", "backbone"),
    [
        ("resnet-attn-lstm", "resnet18.a1_in1k"),
        ("mobilenet-transformer", "timm/mobilenetv3_large_100.ra_in1k"),
        ("vitstr-tiny", "deit_tiny_patch16_224.fb_in1k"),
    ],
)
def test_timms_tensors_fit_the_trunks(model, backbone, monkeypatch):
    """timm's real networks, with only the download left out."""
    network, create, made = build_network(model), timm.create_model, []

    def create_offline(name, pretrained, **settings):
        made.append(create(name, **settings))
        return made[-1]

    monkeypatch.setattr(timm, "create_model", create_offline)
    load_backbone(network, backbone, ARCHITECTURES[model].contract.input)

    published = made[0].state_dict()
    assert all(torch.equal(t, published[name]) for name, t in network.backbone.state_dict().items())
    with pytest.raises(InputError, match="does not fit this model"):
        load_backbone(build_network("vitstr-mini"), backbone, ARCHITECTURES[model].contract.input)


def test_a_detector_learns_at_the_training_size_and_keeps_its_input(tmp_path, monkeypatch):
    sizes, loss = [], objectives.yolov12_loss

    def watched(network, images, targets):
        sizes.append(images.shape[2:])
        return loss(network, images, targets)

    monkeypatch.setattr(objectives, "yolov12_loss", watched)
    base = {"steps": 1, "batch_size": 2, "training_size": [32, 64], "input": {"height": 96}}
    base["thresholds"] = {"iou_threshold": 0.2}
    scenes = write_handful(tmp_path / "scenes", write_scenes)

    (run,) = train(tmp_path, base=base, model="yolov12-n", datasets=[scenes])

    assert read_card(run.outputs.weights).contract.decoder.iou_threshold == 0.2
    assert sizes == [(32, 64)]
    assert read_card(run.outputs.weights).contract.input.shape[2:] == (96, 640)
    with pytest.raises(InputError, match="yolov4 is built for one input size"):
        train(tmp_path, base=base, model="yolov4", datasets=[scenes])
