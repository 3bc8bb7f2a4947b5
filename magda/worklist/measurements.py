"""A study's measurements as bytes, and back."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, TypeAdapter

from magda.imaging.radiograph import Region
from magda.tools.anatomy import Anatomy
from magda.tools.measured import MeasuredView
from magda.tools.protocol import Measurement, Vectors


class _Stored(BaseModel):
    # A field that a measurement gains must fail here, and not be dropped.
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", extra="forbid")


class _Array(_Stored):
    shape: tuple[int, ...]
    values: bytes

    @classmethod
    def of(cls, array: Vectors) -> Self:
        return cls(shape=array.shape, values=array.astype("<f4").tobytes())

    def restored(self) -> Vectors:
        return np.frombuffer(self.values, "<f4").reshape(self.shape).astype(np.float32)


class _Measurement(_Stored):
    vector: _Array
    grid: _Array | None
    region: Region

    @classmethod
    def of(cls, measurement: Measurement) -> Self:
        grid = None if measurement.grid is None else _Array.of(measurement.grid)
        return cls(**vars(measurement) | {"vector": _Array.of(measurement.vector), "grid": grid})

    def restored(self) -> Measurement:
        return Measurement(self.vector.restored(), self.grid.restored() if self.grid else None, self.region)


class _View(_Stored):
    format: Literal[1] = 1
    number: int
    measurements: dict[str, _Measurement]
    anatomy: Anatomy
    exposed: Region
    mirrored: bool
    is_ap: bool
    is_child: bool
    reframed: frozenset[str]

    @classmethod
    def of(cls, view: MeasuredView) -> Self:
        measurements = {tool: _Measurement.of(measurement) for tool, measurement in view.measurements.items()}
        return cls(**vars(view) | {"measurements": measurements})

    def restored(self) -> MeasuredView:
        fields = dict(self)
        fields["measurements"] = {tool: stored.restored() for tool, stored in self.measurements.items()}
        del fields["format"]
        return MeasuredView(**fields)


_views = TypeAdapter(list[_View])


def pack(views: Sequence[MeasuredView]) -> bytes:
    return _views.dump_json([_View.of(view) for view in views])


def unpack(data: bytes) -> list[MeasuredView]:
    return [view.restored() for view in _views.validate_json(data)]


def were_made_with(stored: Mapping[str, str], wanted: Mapping[str, str]) -> bool:
    """Measurements mean nothing to other weights. Both are digests, by the model's name."""
    return wanted.items() <= stored.items()
