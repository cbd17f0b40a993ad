"""The worker for PyTorch entries: it builds the network and serves it as one more runtime."""

import sys

import torch

from lprbench.device.pipeline.stage import Stage
from lprbench.device.subjects import ModelSubject
from lprbench.device.worker import Job, serve
from lprbench.export.eager import EagerRuntime
from lprbench.models.catalogue import resolve_model


def _open_network(job: Job) -> ModelSubject:
    model = resolve_model(job["model"])
    if model.sha256 != job["weights_sha256"] or model.build is None:
        raise ValueError("the weights changed on disk during the run")
    network = model.build()
    torch.set_num_threads(job["threads"])
    device, captured = "cuda" if job["uses_gpu"] else "cpu", job["runtime"] == "torch-cuda-graph"
    runtime = EagerRuntime(network, job["precision"], device, captured)
    return ModelSubject(Stage(job["contract"], runtime))


if __name__ == "__main__":
    sys.exit(serve(_open_network))
