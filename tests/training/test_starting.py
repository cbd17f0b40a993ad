"""Starting from trained weights whose alphabet differs."""

import pytest
import torch

from lprbench.models.architectures import ARCHITECTURES, build_network
from lprbench.models.checkpoint import Card, save_checkpoint
from lprbench.models.model import Provenance
from lprbench.training.recipe import Recipe
from lprbench.training.starting import find_start
from tests.training.toys import Log


def parent_and_child(folder, name, before, fixed=None, characters=()):
    contract = ARCHITECTURES[name].contract
    decoder = contract.decoder.model_copy(update={"alphabet": tuple(before)})
    contract = contract.model_copy(update={"decoder": decoder})
    parent, path = build_network(name, contract), folder / "parent.safetensors"
    card = Card(architecture=name, contract=contract, provenance=Provenance(variant="imported"))
    save_checkpoint(path, parent, card)
    start = find_start(Recipe(steps=1, init=str(path))).with_alphabet(fixed, set(characters))
    child, log = start.build(seed=1), Log()
    start.load_pretrained(child, log.note)
    return parent.eval(), child.eval(), "".join(start.contract.decoder.alphabet), log.notes


@pytest.mark.parametrize(
    "name",
    ["crnn-mini", "rare-mini", "holistic-cnn-mini", "resnet-transformer-mini", "fast-ocr-mini"],
)
@pytest.mark.parametrize(("fixed", "places"), [("가CAB", [2, 3, 1]), ("CAB", [1, 2, 0])])
def test_known_characters_keep_their_scores_wherever_they_move(tmp_path, name, fixed, places):
    parent, child, _, notes = parent_and_child(tmp_path, name, "ABC", fixed)
    images = torch.rand(ARCHITECTURES[name].contract.input.shape)

    with torch.no_grad():
        if name == "fast-ocr-mini":
            before, after = (network(images).transpose(1, 2) for network in (parent, child))
        else:
            before = parent.logits(images, torch.tensor([[0, 2, 4]]))
            after = child.logits(images, torch.tensor([[0, 2 + places[0], 2 + places[2]]]))

    first = before.shape[2] - 3
    kept = [*range(first), *(first + place for place in places)]
    torch.testing.assert_close(after[..., kept], before)
    assert "afresh" not in notes


def test_an_imported_readers_small_letters_become_the_labels_capitals(tmp_path):
    parent, child, alphabet, notes = parent_and_child(tmp_path, "crnn-mini", "a-b", None, "AB京")

    assert alphabet == "AB京"
    assert torch.equal(child.head.weight[:3], parent.head.weight[[0, 1, 3]])
    assert "do not say what trained them" in notes
