"""Read a calibration of any released format."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from magda.calibration.model import NEARLY_ALL, CalibratedDisease, CalibratedEncoder, Calibration, Probability, Rules
from magda.errors import SetupError, explain
from magda.guidelines.catalogue import Catalogue, built_in_plans
from magda.guidelines.plan import Plan, PlannedFinding, read_plan
from magda.storage import decode_text, digest, write_state


class _AnyFormat(BaseModel):
    format: int = 1


class _FittedCounts(BaseModel):
    """Measured on the very cases that the thresholds were fitted to, and so never quoted."""

    sensitivity: float
    precision: float | None
    positives: int
    cases: int

    @property
    def flags_nearly_all(self) -> bool:
        alarms = self.sensitivity * self.positives / self.precision if self.precision else 0
        false_alarms = alarms - self.sensitivity * self.positives
        return false_alarms > NEARLY_ALL * (self.cases - self.positives)


class _DiseaseInFormat1(BaseModel):
    disease: str
    target: str
    thresholds: dict[str, Probability]
    performance: _FittedCounts


class _Format1(BaseModel):
    """Of one encoder, and without the rules that its thresholds were fitted for."""

    format: Literal[1] = 1
    encoder: str
    encoder_digest: str
    guidelines: str
    single_label: bool
    data: str
    psi: Probability
    diseases: list[_DiseaseInFormat1]


def read_calibration(path: Path) -> Calibration:
    stored = _read(path)
    return _migrated(stored, _built_in_plan(stored.guidelines)) if isinstance(stored, _Format1) else stored


def read_with_site_plans(path: Path, catalogue: Catalogue, state: Path) -> Calibration:
    """Format 1 lacks its rules. Those of a site's own plan are noted at the first start, so a later change shows."""
    stored = _read(path)
    if not isinstance(stored, _Format1):
        return stored
    built_in = _built_in_plan(stored.guidelines)
    plan = catalogue.named(stored.guidelines) if catalogue.has(stored.guidelines) else built_in
    if plan is None or (built_in and plan.digest == built_in.digest):
        return _migrated(stored, plan)
    noted = state / "calibrations" / f"{digest(stored.model_dump(mode='json'))}.json"
    if not noted.exists():
        write_state(noted, _migrated(stored, plan).model_dump_json())
    return read_calibration(noted)


def _read(path: Path) -> Calibration | _Format1:
    try:
        text = decode_text(path.read_bytes(), str(path))
        if _AnyFormat.model_validate_json(text).format == 1:
            return _Format1.model_validate_json(text)
        return Calibration.model_validate_json(text)
    except OSError as error:
        raise SetupError(f"The calibration {path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        raise SetupError(f"{path} is not a calibration that this magda can read: {explain(error)}") from None


def _built_in_plan(name: str) -> Plan | None:
    path = built_in_plans().get(name.casefold())
    return read_plan(path) if path else None


def _migrated(old: _Format1, plan: Plan | None) -> Calibration:
    diseases = [
        CalibratedDisease(
            disease=entry.disease,
            encoder_digest=old.encoder_digest,
            target=entry.target,
            thresholds=entry.thresholds,
            rules=_rules_in(entry, plan) if plan else None,
            flags_nearly_all=entry.performance.flags_nearly_all,
        )
        for entry in old.diseases
    ]
    encoder = CalibratedEncoder(name=old.encoder, digest=old.encoder_digest, psi=old.psi)
    return Calibration(encoders=[encoder], guidelines=old.guidelines, data=old.data, diseases=diseases)


def _rules_in(entry: _DiseaseInFormat1, plan: Plan) -> Rules | None:
    for disease in plan.diseases:
        if disease.clinical_name == entry.disease:
            roles = {
                key: finding.role for key in entry.thresholds for finding in disease.findings if _asks(finding, key)
            }
            return Rules(roles=roles, sufficient=disease.sufficient) if len(roles) == len(entry.thresholds) else None
    return None


def _asks(finding: PlannedFinding, key: str) -> bool:
    return key in (finding.concept, finding.positive) or key.startswith(f"{finding.positive} / ")
