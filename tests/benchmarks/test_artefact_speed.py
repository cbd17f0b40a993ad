"""The best artefact that passes parity against PyTorch eager, on one thread, in one run.

The first export takes an hour.
"""

import timeit
from statistics import geometric_mean, median

import pytest
import torch

from lprbench import api
from lprbench.models.catalogue import resolve_model

PAPER_SIZE_READERS = (
    "crnn grcnn r2am rare rosetta star-net trba vitstr-base holistic-cnn multi-task-lr cr-net "
    "fast-ocr resnet-attn-lstm mobilenet-transformer"
)


@pytest.fixture(scope="module")
def catalogue(export_folder, tmp_path_factory):
    """This is also the run that `results/` keeps."""
    return api.run(
        "catalogue",
        platform="cpu",
        runtimes=["torch", "onnxruntime", "openvino"],
        # On a CPU, FP16 mostly computes in FP32.
        leave_out=["fp16"],
        threads=1,
        processes=2,
        artefacts=export_folder,
        out=tmp_path_factory.mktemp("catalogue") / "catalogue.json",
    )


@pytest.fixture
def network_ms(request, benchmark):
    """For each model: the eager network's time, and that of its fastest artefact."""
    result = benchmark.pedantic(request.getfixturevalue, ("catalogue",))

    def measure(*models):
        times = {model: {} for model in models}
        for entry in result.entries:
            if entry.status == "ok" and entry.model in times:
                times[entry.model][f"{entry.runtime} {entry.precision}"] = entry.latency_ms.infer
        benchmark.extra_info.update(times)
        return [(each["torch fp32"], min(each.values())) for each in times.values()]

    return measure


def test_the_readers_gain_6x_on_a_cpu_with_amx(network_ms, benchmark):
    gain = geometric_mean(eager / best for eager, best in network_ms(*PAPER_SIZE_READERS.split()))
    benchmark.extra_info["gain"] = gain
    assert gain >= 6


def test_v7_gains_6x_on_its_plain_decoding_loop(network_ms, benchmark):
    ((_, best),) = network_ms("mobilenet-transformer")
    model = resolve_model("mobilenet-transformer")
    network, image = model.build(), torch.rand(model.contract.input.shape)
    torch.set_num_threads(1)

    @torch.inference_mode()
    def decode_the_prefix_again_at_each_step():
        sequence, tokens = network.encode(image), torch.zeros(1, 1, dtype=torch.long)
        for _ in range(network.steps):
            tokens = torch.cat([tokens, network.decoder(sequence, tokens)[:, -1:].argmax(2)], 1)

    plain = 1000 * median(timeit.repeat(decode_the_prefix_again_at_each_step, number=1, repeat=15))
    benchmark.extra_info.update(plain_loop=plain, gain=plain / best)
    assert plain / best >= 6


def test_yolov12_n_gains_3x(network_ms, benchmark):
    ((eager, best),) = network_ms("yolov12-n")
    benchmark.extra_info["gain"] = eager / best
    assert eager / best >= 3
