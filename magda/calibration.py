"""Thresholds fitted to labelled cases, tied to the encoder and the prompts that they were fitted for."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from magda.errors import SetupError, explain
from magda.reporting.report import FrozenModel, Performance
from magda.storage import decode_text, digest

Threshold = Annotated[float, Field(gt=0, lt=1)]


class CalibratedDisease(FrozenModel):
    disease: str  # the clinical term, which is the same in every set that uses the disease
    target: str
    thresholds: dict[str, Threshold]  # by what the encoder is asked: a pair of prompts, or a concept
    performance: Performance


class Calibration(FrozenModel):
    format: Literal[1] = 1
    encoder: str
    encoder_digest: str
    guidelines: str
    single_label: bool
    data: str
    psi: Threshold
    diseases: list[CalibratedDisease]

    @cached_property
    def digest(self) -> str:
        return digest(self.model_dump(mode="json"))

    @cached_property
    def _by_disease(self) -> dict[str, CalibratedDisease]:
        return {each.disease: each for each in self.diseases}

    @cached_property
    def by_question(self) -> dict[str, float]:
        return {key: value for each in reversed(self.diseases) for key, value in each.thresholds.items()}

    def entry(self, disease: str, keys: Sequence[str]) -> CalibratedDisease | None:
        """The disease's entry, if it was fitted for exactly these questions."""
        found = self._by_disease.get(disease)
        return found if found and found.thresholds.keys() == set(keys) else None


def read_calibration(path: Path) -> Calibration:
    try:
        return Calibration.model_validate_json(decode_text(path.read_bytes(), str(path)))
    except OSError as error:
        raise SetupError(f"The calibration {path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        raise SetupError(f"{path} is not a calibration that this magda can read: {explain(error)}") from None
