"""Several readers as one."""

from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Dict, List, Sequence, Tuple

import numpy as np

from ..parts import open_part
from .one_graph import OneGraph
from .poll import Poll
from .preprocess import Placement
from .sequences import Reading

Prepared = Dict[int, Tuple[np.ndarray, Placement]]


class Ensemble:
    """Reads an RGB crop. Like a runtime, it serves one caller at a time."""

    def __init__(self, recipe: Dict[str, Any], folder: str, threads: int) -> None:
        members, rule = recipe["members"], recipe["fusion"]
        self._poll = Poll(rule, len(members))
        inputs = [member["contract"]["input"] for member in members]
        # For each member, the first one with the same input, whose pre-processing it shares.
        self._sources = [inputs.index(each) for each in inputs]
        self._graph, self._lanes = None, None
        if rule["one_graph"]:
            self._graph = OneGraph(members, self._sources, rule["one_graph"], folder, threads)
            self.stages = self._graph.stages
            return
        if len(members) > 1 and all(member["device"] == "cpu" for member in members):
            # Thread pools spin while they wait, so side by side each member gets one thread.
            if threads > 1 and rule["member_threads"] == 1:
                self._lanes = ThreadPoolExecutor(min(threads, len(members)))
            threads = min(threads, rule["member_threads"])
        self.stages = [open_part(member, folder, threads) for member in members]

    def __call__(self, crop: np.ndarray) -> Reading:
        prepared: Prepared = {}
        if self._graph:
            self._prepare(range(len(self.stages)), crop, prepared)
            outputs = self._graph({source: each[0] for source, each in prepared.items()})
            return self._poll(lambda wave: [self._decode(m, outputs[m], prepared) for m in wave])
        return self._poll(lambda wave: self._read(wave, crop, prepared))

    def _read(self, wave: Sequence[int], crop: np.ndarray, prepared: Prepared) -> List[Reading]:
        self._prepare(wave, crop, prepared)
        calls = [(self.stages[m].infer, prepared[self._sources[m]][0]) for m in wave]
        if self._lanes and len(wave) > 1:
            running = [self._lanes.submit(infer, batch) for infer, batch in calls]
            # If one fails, none may still be running when the next plate comes.
            wait(running)
            outputs = [each.result() for each in running]
        else:
            outputs = [infer(batch) for infer, batch in calls]
        return [self._decode(member, output, prepared) for member, output in zip(wave, outputs)]

    def _prepare(self, wave: Sequence[int], crop: np.ndarray, prepared: Prepared) -> None:
        for member in wave:
            source = self._sources[member]
            if source not in prepared:
                prepared[source] = self.stages[source].preprocess(crop)

    def _decode(self, member: int, output: np.ndarray, prepared: Prepared) -> Reading:
        if np.isnan(output).any():
            raise ValueError("the network gave NaN")
        return self.stages[member].decode(output, prepared[self._sources[member]][1])
