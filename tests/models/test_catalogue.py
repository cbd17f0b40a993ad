import dataclasses
import subprocess
import sys

import pytest
import torch

from lprbench.data.synth.regions import korea
from lprbench.errors import InputError
from lprbench.models import catalogue
from lprbench.models.architectures import ARCHITECTURES, build_network, resolve_options
from lprbench.models.catalogue import catalogue_names, resolve_model
from lprbench.models.checkpoint import Card, save_checkpoint
from lprbench.models.model import Provenance

SHIPPED = sorted(path.stem for path in catalogue.REFERENCE_FOLDER.glob("*.safetensors"))


def save_crnn_mini(path):
    network = build_network("crnn-mini")
    contract, provenance = ARCHITECTURES["crnn-mini"].contract, Provenance(variant="mine")
    card = Card(architecture="crnn-mini", contract=contract, provenance=provenance)
    save_checkpoint(path, network, card)
    return network


def test_resolving_every_name_does_not_import_pytorch():
    script = (
        "import sys; from lprbench.models.catalogue import *;"
        "[resolve_model(name) for name in catalogue_names()]; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("name", ["resnet-attn-lstm-mini", "mobilenet-transformer-mini"])
def test_a_korean_mini_is_the_latin_one_with_the_generators_alphabet(name):
    latin, korean = ARCHITECTURES[name], ARCHITECTURES[f"{name}-kr"]
    assert korean.contract.decoder.alphabet == tuple(sorted(set(korea.ALPHABET)))
    assert korean.contract.input == latin.contract.input
    assert dataclasses.replace(korean, contract=latin.contract) == latin


def test_no_two_models_share_a_hash():
    assert len({resolve_model(name).sha256 for name in catalogue_names()}) == len(catalogue_names())


def test_an_untrained_hash_follows_the_options_the_contract_and_the_seed(monkeypatch):
    hashes = [resolve_model("crnn").sha256]
    for change in (
        {"options": resolve_options("crnn", {"hidden": 8})},
        {"contract": ARCHITECTURES["holistic-cnn"].contract},
    ):
        changed = dataclasses.replace(ARCHITECTURES["crnn"], **change)
        monkeypatch.setitem(ARCHITECTURES, "crnn", changed)
        hashes.append(resolve_model("crnn").sha256)
    monkeypatch.setattr(catalogue, "UNTRAINED_SEED", 1)
    assert len({*hashes, resolve_model("crnn").sha256}) == 4


def test_shipped_weights_make_a_catalogue_model_trained(monkeypatch, tmp_path):
    monkeypatch.setattr(catalogue, "REFERENCE_FOLDER", tmp_path)
    untrained = resolve_model("crnn-mini")
    network = save_crnn_mini(tmp_path / "crnn-mini.safetensors")
    trained = resolve_model("crnn-mini")
    assert (untrained.trained, trained.trained, trained.reference) == (False, True, "crnn-mini")
    assert trained.sha256 != untrained.sha256
    assert torch.equal(trained.build().head.weight, network.head.weight)


@pytest.mark.parametrize("name", SHIPPED)
def test_each_shipped_file_is_the_model_that_it_is_named_after(name):
    model = resolve_model(name)
    assert model.trained and model.name == name
    assert model.build()(torch.zeros(model.contract.input.shape)).isfinite().all()


def test_a_checkpoints_reference_works_from_any_folder(monkeypatch, tmp_path):
    save_crnn_mini(tmp_path / "Best.SafeTensors")
    monkeypatch.chdir(tmp_path)
    model = resolve_model("Best.SafeTensors")
    monkeypatch.chdir(tmp_path.parent)
    assert (model.name, model.provenance.variant) == ("crnn-mini", "mine")
    assert resolve_model(model.reference).sha256 == model.sha256


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("starnet", "Did you mean 'star-net'"),
        ("CRNN", "Did you mean 'crnn'"),
        ("four-stage", "Unknown model"),
        ("gone.safetensors", "is not a file"),
        ("theirs.onnx", "YAML"),
        ("theirs.pth", "lprbench import"),
    ],
)
def test_what_is_not_a_model_gets_a_hint(given, message):
    with pytest.raises(InputError, match=message):
        resolve_model(given)


@pytest.mark.parametrize("name", ["yolov12-n", "yolov4"])
def test_a_detector_runs_at_the_size_after_its_name(name):
    own, wide = resolve_model(name), resolve_model(f"{name}:64x128")
    assert wide.sha256 != own.sha256 and wide.provenance == own.provenance
    assert resolve_model(wide.reference).contract.input.shape == (1, 3, 64, 128)
    with torch.no_grad():
        boxes = wide.build()(torch.rand(1, 3, 64, 128))
    assert boxes[0, 0].max() > 100 > boxes[0, 1].max()


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("crnn-mini:64", "its own input size"),
        ("yolov4:100", "multiples"),
        ("yolov4:0", "multiples"),
    ],
)
def test_a_size_that_cannot_be_had_is_refused(reference, message):
    with pytest.raises(InputError, match=message):
        resolve_model(reference)
