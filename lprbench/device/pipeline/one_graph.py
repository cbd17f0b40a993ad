"""Members that `deploy.one_graph` joined, so that a GPU replays them all with one launch."""

import os
from typing import Any, Dict, List, Sequence

import numpy as np

from ..runtimes import open_runtime
from ..runtimes.base import Runtime
from .stage import Stage


class OneGraph:
    """Its input is the members' distinct inputs end to end, and its output all their outputs."""

    def __init__(
        self,
        members: Sequence[Dict[str, Any]],
        sources: Sequence[int],
        output_shapes: Sequence[Sequence[int]],
        folder: str,
        threads: int,
    ) -> None:
        part = members[0]
        path = os.path.join(folder, part["file"])
        self.runtime = open_runtime(
            part["runtime"], path, threads, part["precision"], part["device"]
        )
        self.stages = [
            Stage(member["contract"], _Share(self, index, sources[index]))
            for index, member in enumerate(members)
        ]
        distinct = sorted(set(sources))
        black = np.zeros((1, 1, 3), np.uint8)
        sizes = [self.stages[source].preprocess(black)[0].size for source in distinct]
        self.input = np.zeros((1, sum(sizes)), np.float32)
        self._slots = dict(zip(distinct, np.split(self.input[0], np.cumsum(sizes)[:-1])))
        ends = np.cumsum([np.prod(shape) for shape in output_shapes]).tolist()
        self._outputs = list(zip([0, *ends], ends, output_shapes))

    def __call__(self, batches: Dict[int, np.ndarray]) -> List[np.ndarray]:
        """From the batch for each source to each member's output."""
        for source, batch in batches.items():
            self._slots[source][:] = batch.ravel()
        joined = self.runtime(self.input)[0]
        return [joined[start:end].reshape(shape) for start, end, shape in self._outputs]


class _Share(Runtime):
    """One member, as if it had a runtime of its own."""

    def __init__(self, graph: OneGraph, member: int, source: int) -> None:
        self._graph, self._member, self._source = graph, member, source

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        return self._graph({self._source: batch})[self._member]

    def describe(self, batch: np.ndarray) -> Dict[str, Any]:
        return self._graph.runtime.describe(self._graph.input)
