import pickle
import zipfile
from pathlib import Path

import pytest
import torch

from lprbench.models.catalogue import resolve_model
from tests.models.importers import references
from tests.models.importers.references import Weights, rcnn, resnet, vgg

OUT = "trained_models/own.safetensors"


def pictures(*shape):
    coarse = torch.rand(2, shape[0], 4, 8, generator=torch.Generator().manual_seed(1))
    return torch.nn.functional.interpolate(coarse, shape[1:], mode="bilinear") * 2 - 1


def save_crnn(change=lambda weights: None, fiducials=0, size=(32, 100)):
    weights = Weights()
    references.clova(weights, pictures(1, *size), vgg, fiducials, True, False, characters=3)
    change(weights)
    weights.save("own.pth")


def assert_computes(expected, images):
    assert (expected[0] - expected[1]).abs().max() > 2e-3, "the reference ignores its input"
    with torch.no_grad():
        torch.testing.assert_close(resolve_model(OUT).build()(images), expected, atol=2e-4, rtol=0)


@pytest.mark.parametrize(
    ("extractor", "fiducials", "recurrent", "attention", "shape"),
    [
        (vgg, 0, True, False, (1, 32, 100)),
        (rcnn, 0, False, True, (1, 32, 96)),
        (resnet, 0, False, False, (3, 48, 144)),
        (resnet, 12, True, True, (3, 32, 96)),
    ],
)
def test_clova_checkpoints_compute_what_the_original_does(
    cli, extractor, fiducials, recurrent, attention, shape
):
    weights, images = Weights(), pictures(*shape)
    expected = references.clova(weights, images, extractor, fiducials, recurrent, attention, 5)
    weights.save("own.pth")
    outcome = cli("import", "own.pth", "--alphabet", "01ab가", "--size", "{1}x{2}".format(*shape))
    assert outcome.code == 0, outcome.stderr
    assert_computes(expected, images)


def test_a_paper_sized_checkpoint_gets_its_name_and_provenance(cli):
    weights = Weights()
    references.clova(weights, pictures(1, 32, 100), rcnn, 0, False, True, 2, width=512, hidden=256)
    torch.save(dict(weights), "own.pth", _use_new_zipfile_serialization=False)
    Path("own.names").write_bytes("\ufeff가\r\n나\r\n".encode())
    assert cli("import", "own.pth", "--names", "own.names", "--trained-on", "aolp").code == 0
    model = resolve_model(OUT)
    assert (model.name, model.provenance.variant) == ("r2am", "own")
    assert model.provenance.trained_on == ("aolp",)
    assert model.contract.decoder.alphabet == ("가", "나")
    assert (model.contract.input.mean, model.contract.input.std) == ((127.5,), (127.5,))


def test_vitstr_checkpoints_compute_what_the_original_does(cli):
    weights, images = Weights(), pictures(1, 224, 224)
    expected = references.vitstr(weights, images, characters=3, depth=2)
    weights.save("own.pth")
    assert "vitstr-tiny" in cli("import", "own.pth", "--alphabet", "abc").stdout
    assert_computes(expected[:, 1:], images)
    assert resolve_model(OUT).contract.input.std == (255,)
    wrong_size = cli("import", "own.pth", "--alphabet", "abc", "--size", "96x288", "--force")
    assert "'vitstr.pos_embed' has shape" in wrong_size.stderr


KERNEL = "FeatureExtraction.ConvNet.6.weight"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda w: w.pop(KERNEL), f"'{KERNEL}' is missing"),
        (lambda w: w.update({KERNEL: torch.ones(3)}), f"'{KERNEL}' has shape [3]"),
        (lambda w: w.update(extra=torch.ones(3)), "'extra' is left over"),
        (lambda w: w.pop("Prediction.weight"), "'Prediction.weight' is missing"),
    ],
)
def test_a_misfit_is_named_as_the_file_names_it(cli, change, complaint):
    save_crnn(change)
    outcome = cli("import", "own.pth", "--alphabet", "abc")
    assert (outcome.code, Path(OUT).exists()) == (2, False)
    assert complaint in outcome.stderr


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "reads 3 characters, but does not list them"),
        (["--alphabet", "abcd"], "the alphabet has 4"),
        (["--alphabet", "abc"], "inputs of 3072 pixels, not 32x100"),
        (["--alphabet", "abc", "--size", "96"], "HEIGHTxWIDTH"),
        (["--alphabet", "abc", "--resize", "crop"], "letterbox"),
        (["--out", "own.pth", "--force"], "ends in .safetensors"),
    ],
)
def test_what_the_file_lacks_is_asked_for(cli, options, complaint):
    save_crnn(fiducials=6, size=(32, 96))
    outcome = cli("import", "own.pth", *options)
    assert outcome.code == 2
    assert complaint in outcome.stderr


def test_an_earlier_import_is_replaced_only_by_force(cli):
    save_crnn()
    codes = [cli("import", "own.pth", "--alphabet", "abc", *f).code for f in ([], [], ["--force"])]
    assert codes == [0, 2, 0]


class MakesMarker:
    def __reduce__(self):
        return open, ("marker", "w")


@pytest.mark.parametrize("container", ["archive", "legacy", "pickle"])
def test_loading_runs_no_code_from_the_file(cli, container):
    if container == "pickle":
        Path("own.pth").write_bytes(pickle.dumps(MakesMarker()))
    else:
        torch.save(MakesMarker(), "own.pth", _use_new_zipfile_serialization=container == "archive")
    outcome = cli("import", "own.pth")
    assert (outcome.code, Path("marker").exists()) == (2, False)
    assert "could run its code" in outcome.stderr
    pickle.loads(pickle.dumps(MakesMarker())).close()
    assert Path("marker").exists(), "an ordinary load would not have made the marker either"


@pytest.mark.parametrize("damage", ["empty", "cut", "other zip", "other tensors", "nested"])
def test_a_file_of_another_kind_gets_one_line(cli, damage):
    save_crnn()
    path = Path("own.pth")
    if damage == "other zip":
        zipfile.ZipFile(path, "w").close()
    elif damage in ("empty", "cut"):
        path.write_bytes(path.read_bytes()[: 5000 if damage == "cut" else 0])
    else:
        torch.save({"fc": torch.ones(1) if damage == "other tensors" else {}}, path)
    outcome = cli("import", "own.pth")
    assert (outcome.code, outcome.stderr.count("\n")) == (2, 1)
    assert "own.pth" in outcome.stderr
