"""Run a torch network as fast as the machine safely allows."""

from magda.engines.blueprint import Blueprint, Engine, Hardware
from magda.storage import Store

__all__ = ["Blueprint", "Engine", "Hardware", "open_engine"]


def open_engine(blueprint: Blueprint, hardware: Hardware, store: Store) -> Engine:
    if hardware.uses_cuda():
        from magda.engines.batching import build_batching_engine

        return build_batching_engine(blueprint, "cuda", hardware.precision)
    from magda.engines.openvino import open_openvino_engine

    return open_openvino_engine(blueprint, hardware.precision, store)
