"""The worker for PyTorch entries: it builds the network and serves it as one more runtime."""

import sys

import torch

from lprbench.device.worker import Job, serve
from lprbench.export.eager import EagerRuntime
from lprbench.models.catalogue import resolve_model


def _open_network(job: Job) -> EagerRuntime:
    model = resolve_model(job["model"])
    if model.sha256 != job["weights_sha256"] or model.build is None:
        raise ValueError("the weights changed on disk during the run")
    network = model.build()
    torch.set_num_threads(job["threads"])
    return EagerRuntime(
        network, job["precision"], job["device"], cuda_graph=job["runtime"] == "torch-cuda-graph"
    )


if __name__ == "__main__":
    sys.exit(serve(sys.argv[1], _open_network))
