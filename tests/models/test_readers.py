"""The readers against their reference implementations' counts and against PyTorch's own layers."""

import pytest
import torch
from torch import nn

from lprbench.errors import InputError
from lprbench.models.architectures import ARCHITECTURES, build_network, catalogue_names
from lprbench.models.networks.transformer_decoder import TransformerDecoder
from lprbench.models.options import TransformerOptions
from lprbench.models.seeding import seed_weights
from tests.models.names import SMALL_TEXT_READERS


def contract_of(name, decoder=None, **input_changes):
    contract = ARCHITECTURES[name].contract
    changed = {
        "input": contract.input.model_copy(update=input_changes),
        "decoder": contract.decoder.model_copy(update=decoder or {}),
    }
    return contract.model_copy(update=changed)


def parameters(name, contract=None, **options):
    with torch.device("meta"):
        return sum(each.numel() for each in build_network(name, contract, options).parameters())


def images_for(name, count):
    shape = ARCHITECTURES[name].contract.input.shape[1:]
    return torch.rand(count, *shape, generator=torch.Generator().manual_seed(0))


def seeded(name, **options):
    network = build_network(name, options=options)
    seed_weights(network, ARCHITECTURES[name].contract.input, seed=1)
    return network


@pytest.mark.parametrize(
    ("name", "grey", "more_for_rgb"),
    [
        ("crnn", 8_451_621, 1_152),
        ("grcnn", 4_761_765, 1_152),
        ("r2am", 2_894_246, 1_152),
        ("rare", 10_841_102, 2_304),
        ("rosetta", 44_282_885, 576),
        ("star-net", 48_858_093, 1_728),
        ("trba", 49_555_182, 1_728),
    ],
)
def test_four_stage_models_have_the_originals_parameters(name, grey, more_for_rgb):
    assert parameters(name) == grey
    assert parameters(name, contract_of(name, width=100, color="rgb")) == grey + more_for_rgb


@pytest.mark.parametrize(
    ("size", "expected"), [("tiny", 5_433_446), ("small", 21_483_686), ("base", 85_434_662)]
)
def test_vitstr_at_its_original_size_has_the_originals_parameters(size, expected):
    name = f"vitstr-{size}"
    assert parameters(name, contract_of(name, height=224, width=224)) == expected


def test_the_reconstructions_keep_their_documented_sizes():
    three_specials = contract_of("resnet-attn-lstm", {"special_tokens": 3})
    assert parameters("resnet-attn-lstm", three_specials) == 12_380_519
    assert parameters("mobilenet-transformer", three_specials) == 3_865_079
    assert parameters("mobilenet-transformer", three_specials, layers=14, heads=4) == 4_729_075
    assert parameters("holistic-cnn") == 10_351_720
    assert parameters("multi-task-lr") == 7_756_904


def test_the_fifteen_minis_average_at_most_600_000_parameters():
    sizes = [parameters(name) for name in catalogue_names() if name.endswith("-mini")]
    assert len(sizes) == 15
    assert 500_000 < sum(sizes) / len(sizes) <= 600_000


@pytest.mark.parametrize("name", SMALL_TEXT_READERS)
def test_a_batch_reads_as_its_images_do_alone(name):
    network = seeded(name)
    images = images_for(name, 3)
    with torch.no_grad():
        together, alone = network(images), network(images[2:])
    classes = 38 if ARCHITECTURES[name].contract.decoder.kind == "tokens" else 37
    assert together.shape == (3, network.steps, classes)
    torch.testing.assert_close(together.sum(dim=2), torch.ones(3, network.steps))
    torch.testing.assert_close(together[2:], alone)


@pytest.mark.parametrize("name", SMALL_TEXT_READERS)
def test_every_parameter_gets_a_gradient_under_mixed_precision(name):
    network = seeded(name).train()
    tokens = torch.tensor([[0, 5, 6], [0, 7, 1]]) if network.autoregressive else None
    with torch.autocast("cpu", torch.bfloat16):
        logits = network.logits(images_for(name, 2), tokens)
    logits.float().square().sum().backward()
    assert [key for key, each in network.named_parameters() if each.grad is None] == []


@pytest.mark.parametrize(
    "name",
    ["rare-mini", "resnet-attn-lstm-mini", "mobilenet-transformer", "resnet-transformer-mini"],
)
def test_the_unrolled_decoder_reads_what_the_plain_loop_reads(name):
    network = seeded(name)
    images = images_for(name, 2)
    tokens = torch.zeros(2, 1, dtype=torch.long)
    with torch.no_grad():
        unrolled = network.logits(images)
        for _ in range(network.steps):
            from_scratch = network.logits(images, tokens)
            tokens = torch.cat([tokens, from_scratch[:, -1:].argmax(dim=2)], dim=1)
    assert unrolled.argmax(dim=2).tolist() == tokens[:, 1:].tolist()
    torch.testing.assert_close(unrolled, from_scratch, atol=1e-4, rtol=1e-4)


def test_the_transformer_decoder_computes_what_pytorchs_does():
    options = TransformerOptions(
        backbone="resnet18", width=28, layers=1, heads=7, feed_forward=64, max_length=4
    )
    ours = TransformerDecoder(options, classes=9, image_length=6).eval()
    layer = ours.layers[0]
    theirs = nn.TransformerDecoderLayer(28, 7, 64, batch_first=True).eval()
    theirs.linear1, theirs.linear2 = layer.expand, layer.contract
    for target, source in (
        (theirs.self_attn, layer.over_text),
        (theirs.multihead_attn, layer.over_image),
    ):
        projections = (source.query, source.key, source.value)
        target.in_proj_weight.data = torch.cat([each.weight for each in projections])
        target.in_proj_bias.data = torch.cat([each.bias for each in projections])
        target.out_proj = source.output

    sequence, tokens = torch.randn(2, 6, 28), torch.randint(9, (2, 5))
    mask = nn.Transformer.generate_square_subsequent_mask(5)
    expected = ours.classifier(theirs(ours.embedding(tokens) + ours.positions, sequence, mask))
    torch.testing.assert_close(ours(sequence, tokens), expected)


@pytest.mark.parametrize("name", ["resnet-transformer", "mobilenet-transformer"])
def test_a_smaller_column_stride_keeps_columns_and_not_rows(name):
    with torch.device("meta"):
        networks = [build_network(name, options={"column_stride": each}) for each in (32, 16, 4)]
    assert [(each.rows, each.columns) for each in networks] == [(3, 10), (3, 20), (3, 80)]


@pytest.mark.parametrize(
    ("name", "options", "input_changes", "message"),
    [
        ("mobilenet-transformer", {"heads": 5}, {}, r"heads \(5\) must divide width \(28\)"),
        ("mobilenet-transformer", {"layer": 2}, {}, "Did you mean 'layers'"),
        ("holistic-cnn", {"depths": [1]}, {}, "one number for each group"),
        ("crnn-mini", {}, {"height": 8}, "8x96 is too small"),
        ("vitstr-tiny", {}, {"height": 32, "width": 96}, "makes 12 patches"),
    ],
)
def test_settings_that_cannot_work_are_explained(name, options, input_changes, message):
    with pytest.raises(InputError, match=message):
        build_network(name, contract_of(name, **input_changes), options)
