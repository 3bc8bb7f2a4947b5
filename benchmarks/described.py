"""Diseases that no tool was trained on, diagnosed from their descriptions by `compact` and the anatomy.

python -m benchmarks.described TUBERCULOSIS_FOLDER NIH_FOLDER

The paragraphs in `descriptions/` are compiled by the embedded LLM, unless their plans are stored already.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from magda import Magda
from magda.datasets import read_dataset
from magda.errors import InputError
from magda.tools.compact.concepts import CONCEPTS

DESCRIPTIONS = Path(__file__).with_name("descriptions")


def measured(magda, cases):
    studies = []
    for case in cases:
        try:
            studies.append(magda.measure(case.images))
        except InputError:
            studies.append(None)
    return studies


def row(magda, name, plan, studies, truth):
    """As in `magda evaluate`, a case with no verdict ranks lowest, and counts towards neither rate."""
    diagnoses = [study and magda.interpret(study, plan).diagnoses[0] for study in studies]
    verdicts = np.array([diagnosis.verdict if diagnosis else "undetermined" for diagnosis in diagnoses])
    scores = [-1 if verdict == "undetermined" else d.score for d, verdict in zip(diagnoses, verdicts, strict=True)]
    sensitivity, specificity = np.mean(verdicts[truth] == "present"), np.mean(verdicts[~truth] == "absent")
    print(f"| {name} | {roc_auc_score(truth, scores):.3f} | {sensitivity:.0%} | {specificity:.0%} |", flush=True)


def with_findings(plan, findings):
    (disease,) = plan.diseases
    changed = disease.model_dump() | {"findings": [finding.model_dump() for finding in findings]}
    return type(plan)(**plan.model_dump() | {"diseases": [changed]})


def paragraphs(magda, disease, studies, truth):
    for path in sorted(DESCRIPTIONS.glob(f"{disease}-*.txt")):
        row(magda, f"`{path.name}`", magda.plan(path), studies, truth)


def tuberculosis(magda, root):
    cases = read_dataset(root, "test").cases
    studies, truth = measured(magda, cases), np.array([case.labels["Tuberculosis"] == 1 for case in cases])
    plan = magda.plan("tb")
    findings = plan.diseases[0].findings
    unplaced = [finding.model_copy(update={"where": None}) for finding in findings]
    anything = [unplaced[-1].model_copy(update={"name": name, "concept": name}) for name in CONCEPTS]
    row(magda, "`tb`", plan, studies, truth)
    row(magda, "The half on which variants were tried", plan, studies[::2], truth[::2])
    row(magda, "The other half", plan, studies[1::2], truth[1::2])
    row(magda, "`tb` without its places", with_findings(plan, unplaced), studies, truth)
    row(magda, "Anything abnormal: all 14 resemblances", with_findings(plan, anything), studies, truth)
    paragraphs(magda, "tuberculosis", studies, truth)


def heart_failure(magda, root):
    cases = read_dataset(root, "test").cases
    labels = [case.labels for case in cases]
    truth = np.array([bool(has["Edema"] or (has["Cardiomegaly"] and has["Effusion"])) for has in labels])
    paragraphs(magda, "heart-failure", measured(magda, cases), truth)


if __name__ == "__main__":
    magda = Magda(encoder="compact")
    print("| Guideline | AUROC | Sensitivity | Specificity |\n|---|---|---|---|")
    tuberculosis(magda, Path(sys.argv[1]))
    heart_failure(magda, Path(sys.argv[2]))
