"""Run a torch network as fast as the machine safely allows."""

from magda.engines.spec import Engine, Hardware, NetworkSpec
from magda.storage import DiskCache

__all__ = ["Engine", "Hardware", "NetworkSpec", "open_engine"]


def open_engine(network_spec: NetworkSpec, hardware: Hardware, disk_cache: DiskCache) -> Engine:
    if hardware.uses_cuda():
        from magda.engines.batching import build_batching_engine

        return build_batching_engine(network_spec, "cuda", hardware.precision)
    from magda.engines.openvino import open_openvino_engine

    return open_openvino_engine(network_spec, hardware.precision, disk_cache)
