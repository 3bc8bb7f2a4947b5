from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from magda.engines import Hardware, NetworkSpec, open_engine
from magda.engines.batching import BatchingEngine, build_batching_engine
from magda.errors import SetupError
from magda.storage import DiskCache
from tests.support.disks import DAMAGES, files_limited_to


class Offset(nn.Module):
    """Loses its input under a large offset in any low precision."""

    def __init__(self, offset):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.second = nn.Conv2d(1, 32, 3), nn.Conv2d(32, 32, 3)
        self.first.bias.data += offset
        self.second.weight.data -= self.second.weight.data.mean((2, 3), keepdim=True)

    def forward(self, pixels):
        return (self.second(self.first(pixels).relu()).flatten(1),)


def network_spec(offset):
    return NetworkSpec(
        "offset",
        str(offset),
        lambda: Offset(offset).eval(),
        lambda seed: np.random.default_rng(seed).random((1, 32, 32), np.float32),
    )


def test_an_engine_falls_back_on_float32_where_low_precision_is_unsafe(tmp_path):
    assert open_engine(network_spec(3000), Hardware("cpu"), DiskCache(tmp_path)).description.endswith("f32")
    assert build_batching_engine(network_spec(3000), "cpu", "auto").description.endswith("f32")
    assert build_batching_engine(network_spec(0), "cpu", "auto").description.endswith("f16")


def test_eight_bits_are_kept_only_where_they_are_safe(tmp_path):
    safe, unsafe = (replace(network_spec(offset), eight_bit=("second",)) for offset in (0, 3000))
    engine, pixels = open_engine(safe, Hardware("cpu"), DiskCache(tmp_path)), safe.sample(99)
    expected = Offset(0)(torch.from_numpy(pixels[None]))[0][0].detach().numpy()
    assert engine.run(pixels)[0] == pytest.approx(expected, abs=0.03)
    assert open_engine(unsafe, Hardware("cpu"), DiskCache(tmp_path)).description == "OpenVINO f32"
    assert open_engine(safe, Hardware("cpu", "float32"), DiskCache(tmp_path)).description == "OpenVINO f32"


def test_a_built_engine_is_read_from_the_cache(tmp_path):
    first = open_engine(network_spec(0), Hardware("cpu"), DiskCache(tmp_path))
    again = open_engine(NetworkSpec("offset", "0", None, None), Hardware("cpu"), DiskCache(tmp_path))
    pixels = network_spec(0).sample(99)
    assert again.run(pixels)[0] == pytest.approx(first.run(pixels)[0])


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        *(("model.bin", damage) for damage in DAMAGES),
        *((name, "a changed bit") for name in ("model.xml", "checked.json", "checksums.json")),
    ],
)
def test_a_damaged_engine_is_built_again(tmp_path, name, damage):
    def output():
        engine = open_engine(network_spec(0), Hardware("cpu", "float32"), DiskCache(tmp_path))
        return engine.run(network_spec(0).sample(99))[0].tolist()

    whole = output()
    DAMAGES[damage](next(tmp_path.rglob(name)))
    assert output() == whole


def test_an_engine_that_does_not_fit_on_the_disk_says_so_and_leaves_nothing(tmp_path):
    cache = DiskCache(tmp_path)
    with files_limited_to(20_000), pytest.raises(SetupError, match="Make room"):
        open_engine(network_spec(0), Hardware("cpu", "float32"), cache)
    assert not list(tmp_path.rglob("model.*"))


def test_concurrent_requests_are_batched_and_each_gets_its_own_answer():
    sizes = []

    def network(batch):
        sizes.append(len(batch))
        while len(sizes) == 1 and engine._waiting.qsize() + sizes[0] < 8:
            pass
        return (batch * 2,)

    engine = BatchingEngine(network, "cpu", half=False)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda number: engine.run(np.float32([number]))[0][0], range(8)))
    assert results == [2 * number for number in range(8)]
    assert len(sizes) <= 2
