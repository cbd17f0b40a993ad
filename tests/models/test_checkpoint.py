import json

import pytest
import torch
from safetensors.torch import load_file, save_file

from lprbench.errors import InputError
from lprbench.models.architectures import ARCHITECTURES, build_network
from lprbench.models.checkpoint import Card, load_checkpoint, load_state, read_card, save_checkpoint
from lprbench.models.contract import Contract, DecoderSpec
from lprbench.models.model import Provenance
from lprbench.models.seeding import seed_weights

CARD = Card(
    architecture="rare-mini",
    options={"hidden": 24},
    contract=Contract(
        input=ARCHITECTURES["rare-mini"].contract.input,
        decoder=DecoderSpec(kind="tokens", alphabet="01가나京"),
    ),
    provenance=Provenance(variant="mine", trained_on=("서울",), seed=3),
    notes={"steps": 10},
)


@pytest.fixture
def network():
    built = build_network(CARD.architecture, CARD.contract, CARD.options)
    seed_weights(built, CARD.contract.input, seed=0)
    return built


@pytest.fixture
def path(tmp_path, network):
    save_checkpoint(tmp_path / "model.safetensors", network, CARD)
    return tmp_path / "model.safetensors"


def test_a_checkpoint_gives_back_its_network_and_its_card(path, network):
    image = torch.rand(1, 1, 32, 96)
    assert torch.equal(load_checkpoint(path)(image), network(image))
    card = read_card(path)
    assert card.model_dump(exclude={"options"}) == CARD.model_dump(exclude={"options"})
    assert (card.options["hidden"], card.options["rectifier"]) == (24, "tps")


def test_half_precision_halves_the_file_and_keeps_a_large_variance(path, network):
    full_size = path.stat().st_size
    network.extractor[0][1].running_var.fill_(1e6)
    save_checkpoint(path, network.to(memory_format=torch.channels_last), CARD, half=True)
    assert path.stat().st_size < 0.55 * full_size
    loaded = load_checkpoint(path).state_dict()
    torch.testing.assert_close(loaded, network.state_dict(), atol=1e-6, rtol=1e-3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"head.key.weight": None}, "'head.key.weight' is missing"),
        ({"head.key.weight": torch.ones(2, 3)}, r"'head.key.weight' has shape \[2, 3\], not \[24,"),
        ({"head.query.bias": torch.full((24,), torch.nan)}, "'head.query.bias' holds NaN"),
        ({"spare": torch.ones(1)}, "'spare' is left over"),
    ],
)
def test_the_tensor_that_does_not_fit_is_named(network, changes, message):
    tensors = {**network.state_dict(), **changes}
    with pytest.raises(InputError, match=f"theirs.pth.*{message}"):
        load_state(network, {k: v for k, v in tensors.items() if v is not None}, "theirs.pth")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "format version 2.*Upgrade"),
        ({"architecture": "parseq"}, "holds a 'parseq'"),
        ({"options": {"hidden": 10**9}}, "hidden: Input should be less than"),
        ({"contract": {}}, "'contract.input' is missing"),
    ],
)
def test_a_card_that_cannot_be_used_is_explained(path, changes, message):
    card = json.dumps(CARD.model_dump(mode="json") | changes)
    other = path.with_stem("other")
    save_file(load_file(path), other, {"lprbench": card})
    with pytest.raises(InputError, match=f"other.safetensors.*{message}"):
        read_card(other)


@pytest.mark.parametrize("kept", [0, 5, 200, -100])
def test_a_file_cut_short_is_called_damaged(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="damaged"):
        read_card(path)


def test_another_tools_safetensors_is_sent_to_import(tmp_path):
    save_file({"weight": torch.ones(1)}, tmp_path / "theirs.safetensors")
    with pytest.raises(InputError, match="lprbench import"):
        read_card(tmp_path / "theirs.safetensors")
