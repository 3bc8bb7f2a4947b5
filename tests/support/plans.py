"""Random plans, tools, histories and LLMs, for properties of the whole pipeline."""

import json
import random
from dataclasses import dataclass

from hypothesis import strategies as st

from magda.calibration.model import CalibratedDisease, CalibratedEncoder, Calibration
from magda.guidelines.plan import Plan, PlannedDisease, PlannedFinding
from tests.support.histories import NOW, report
from tests.support.scripted import ScriptedClassifier, ScriptedClip, ScriptedLLM

SIGNS = ["apical cap", "basal band", "central cavity", "diffuse dots", "eggshell nodes"]
CONCEPTS = {"apical cap": "kappa", "basal band": "lambda"}
INVENTED_SIGNS = ["A meniscus settles it.", "The lung has pulled away.", "A crescent caps it."]
DISEASES = ["asbestosis", "berylliosis", "candidiasis", "dirofilariasis"]
# The threshold is 0.55, and a history can tip 0.545.
probabilities = st.sampled_from([None, 0.05, 0.545, 0.56, 0.95])
ruled_methods = st.sampled_from(["compiled", "live"])


@st.composite
def plans(draw, single_label=False):
    """Its diseases share findings and refer to each other."""
    names = DISEASES[: draw(st.integers(1, 4))]
    diseases = []
    for name in names:
        findings = []
        for sign in draw(st.lists(st.sampled_from(SIGNS), min_size=1, unique=True)):
            roles = ["supporting", "decisive", "against"] if findings else ["supporting", "decisive"]
            finding = PlannedFinding(
                name=sign,
                role=draw(st.sampled_from(roles)),
                concept=CONCEPTS.get(sign),
                positive=sign,
                negative=f"no {sign}",
                means=f"The {sign} is there to see.",
            )
            findings.append(finding)
        others = [other for other in names if other != name]
        diseases.append(
            PlannedDisease(
                name=name,
                urgency=draw(st.sampled_from(["routine", "urgent"])),
                caveats={"ap": "An AP view misleads."},
                findings=findings,
                sufficient=draw(st.integers(1, 3)),
                implies=[other for other in others if draw(st.integers(0, 4)) == 4],
                explained_by={other: "They look alike." for other in others if draw(st.booleans())},
            )
        )
    return Plan(llm=None, guidelines_digest="", diseases=diseases, single_label=single_label)


@dataclass(frozen=True)
class Site:
    """What each tool answers, and the classifier's thresholds if it is calibrated."""

    signs: dict
    concepts: dict
    thresholds: dict

    def service(self, magda):
        tools = [ScriptedClip(self.signs, None), ScriptedClassifier(self.concepts, None)]
        digest = tools[1].info.digest
        entries = [
            CalibratedDisease(disease=name, encoder_digest=digest, target="", thresholds={name: value}, rules=None)
            for name, value in self.thresholds.items()
        ]
        encoder = CalibratedEncoder(name="classifier", digest=digest, psi=0.55)
        return magda.reconfigured(tools, Calibration(encoders=[encoder], guidelines="", data="", diseases=entries))


def sites(values=probabilities, classifier=True):
    concepts = list(CONCEPTS.values()) if classifier else []
    return st.builds(
        Site,
        st.fixed_dictionaries(dict.fromkeys(SIGNS, values)),
        st.fixed_dictionaries(dict.fromkeys(concepts, values)),
        st.sampled_from([{}, dict.fromkeys(concepts, 0.55)]),
    )


def histories():
    texts = st.sampled_from([form.format(name) for name in DISEASES for form in ("{}.", "No {}.")])
    times = st.sampled_from(["2025-03-13T12:00", "2025-03-12T12:00", "2025-03-15T12:00"])
    events = st.lists(st.builds(report, texts, times), max_size=4)
    return st.builds(lambda drawn: {"study_time": NOW, "events": drawn}, events)


def wayward(seed):
    """An LLM whose choice depends on the question by chance, and that claims the opposite of anything."""
    claims = [f"There is a {sign}." for sign in SIGNS] + ["The rest is absent.", "So it is ruled out.", "It adds up."]
    claims += INVENTED_SIGNS

    def reply(turns, fields):
        chance = random.Random(f"{seed} {turns[-1]}")
        if not fields:
            return f"{chance.choice(claims)} Therefore, my answer is: {chance.choice(['yes', 'no'])}."
        return json.dumps({name: chance.choice(options or claims) for name, options in fields.items()})

    llm = ScriptedLLM(reply)
    llm.name = f"wayward {seed}"
    return llm
