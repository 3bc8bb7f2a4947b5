"""The GPU engine: torch, with the images of concurrent requests run as one batch."""

import copy
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from magda.engines.spec import ERROR_BOUND, Array, Float32Outputs, NetworkSpec

LARGEST_BATCH = 32


class _Job(NamedTuple):
    pixels: Array
    result: Future[Sequence[Array]]


class BatchingEngine:
    def __init__(self, network: nn.Module, device: str, half: bool) -> None:
        self._network, self._device, self._half = network, device, half
        self._waiting: SimpleQueue[_Job] = SimpleQueue()
        self._lock = threading.Lock()
        self.description = f"torch {device} {'f16' if half else 'f32'}"

    def run(self, pixels: Array) -> Sequence[Array]:
        """Whoever gets the device runs all that is waiting, so a lone request never waits for others."""
        result: Future[Sequence[Array]] = Future()
        self._waiting.put(_Job(pixels, result))
        with self._lock:
            while not result.done():
                self._run_batch()
        return result.result()

    def _run_batch(self) -> None:
        jobs = [self._waiting.get() for _ in range(min(self._waiting.qsize(), LARGEST_BATCH))]
        try:
            pixels = np.stack([job.pixels for job in jobs])
            batch = torch.from_numpy(pixels).to(self._device).float()
            with torch.inference_mode(), torch.autocast(self._device, torch.float16, enabled=self._half):
                outputs = [output.float().cpu().numpy() for output in self._network(batch)]
        except Exception as error:  # Every caller in the batch must get it.
            for job in jobs:
                job.result.set_exception(error)
        else:
            for row, job in enumerate(jobs):
                job.result.set_result([output[row] for output in outputs])


def build_batching_engine(network_spec: NetworkSpec, device: str, precision: str) -> BatchingEngine:
    network = network_spec.network()
    on_device = copy.deepcopy(network).to(device)
    half = BatchingEngine(on_device, device, half=True)
    # The reference stays on the CPU, since a GPU's float32 convolutions are themselves rounded.
    if precision == "auto" and Float32Outputs(network_spec, network).error_of(half) <= ERROR_BOUND:
        return half
    return BatchingEngine(on_device, device, half=False)
