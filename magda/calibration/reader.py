"""Read a calibration of any released format."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from magda.calibration.model import CalibratedDisease, CalibratedEncoder, Calibration, Counts, Probability, Rules
from magda.errors import SetupError, explain
from magda.guidelines.catalogue import built_in_plans
from magda.guidelines.plan import Plan, PlannedFinding, read_plan
from magda.storage import decode_text


class _AnyFormat(BaseModel):
    format: int = 1


class _DiseaseInFormat1(BaseModel):
    disease: str
    target: str
    thresholds: dict[str, Probability]
    performance: Counts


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
    try:
        text = decode_text(path.read_bytes(), str(path))
        if _AnyFormat.model_validate_json(text).format == 1:
            return _migrated(_Format1.model_validate_json(text))
        return Calibration.model_validate_json(text)
    except OSError as error:
        raise SetupError(f"The calibration {path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        raise SetupError(f"{path} is not a calibration that this magda can read: {explain(error)}") from None


def _migrated(old: _Format1) -> Calibration:
    plan_path = built_in_plans().get(old.guidelines.casefold())
    plan = read_plan(plan_path) if plan_path else None
    diseases = []
    for entry in old.diseases:
        rules = _built_in_rules(entry, plan) if plan else None
        # Format 1 measured its figures after a refinement that has since changed.
        figures_hold = plan and rules and not old.single_label and not _was_refined(entry.disease, rules, plan)
        diseases.append(
            CalibratedDisease(
                disease=entry.disease,
                encoder_digest=old.encoder_digest,
                target=entry.target,
                thresholds=entry.thresholds,
                rules=rules,
                performance=entry.performance if figures_hold else None,
            )
        )
    encoder = CalibratedEncoder(name=old.encoder, digest=old.encoder_digest, psi=old.psi)
    return Calibration(encoders=[encoder], guidelines=old.guidelines, data=old.data, diseases=diseases)


def _built_in_rules(entry: _DiseaseInFormat1, plan: Plan) -> Rules | None:
    for disease in plan.diseases:
        if disease.clinical_name == entry.disease:
            roles = {
                key: finding.role for key in entry.thresholds for finding in disease.findings if _asks(finding, key)
            }
            return Rules(roles=roles, sufficient=disease.sufficient) if len(roles) == len(entry.thresholds) else None
    return None


def _asks(finding: PlannedFinding, key: str) -> bool:
    return key in (finding.concept, finding.positive) or key.startswith(f"{finding.positive} / ")


def _was_refined(name: str, rules: Rules, plan: Plan) -> bool:
    disease = next(disease for disease in plan.diseases if disease.clinical_name == name)
    is_implied = any(disease.name in other.implies for other in plan.diseases)
    return is_implied or (bool(disease.explained_by) and "supporting" in rules.roles.values())
