"""What magda answers. These descriptions are also the API's documentation."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

from magda.guidelines.model import Codes, Urgency

Verdict = Literal["present", "absent", "undetermined"]
FindingState = Literal["present", "absent", "unassessed"]

DISCLAIMER = "Decision support for research. Not a medical device: a clinician must check every result."
# A film cannot rule a disease out, so people never read "absent".
SPOKEN = {"present": "present", "absent": "not detected", "undetermined": "undetermined", "unassessed": "not assessed"}
FEW_POSITIVES = 100  # A model that was tested on fewer is called unproven.
TRENDS = {"new": "New.", "persisting": "Persisting.", "no_longer_detected": "Reported before, not detected now."}


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True)


class Box(FrozenModel):
    """Fractions of the film's width and height."""

    left: float
    top: float
    right: float
    bottom: float


class Location(FrozenModel):
    """Where the finding's heat map peaks."""

    side: Literal["left", "right", "midline"] = Field(description="The patient's side.")
    zone: Literal["upper", "middle", "lower"]
    x: float = Field(description="Fraction of the film's width.")
    y: float = Field(description="Fraction of the film's height.")

    def __str__(self) -> str:
        return f"{self.zone} midline" if self.side == "midline" else f"{self.side} {self.zone} zone"


class FindingResult(FrozenModel):
    name: str
    role: Literal["decisive", "supporting", "against"]
    positive: str = Field(description="The prompt exactly as encoded. `compact` goes by `concept` instead.")
    negative: str | None = Field(description="Its counterpart; null where the positive prompt is scored alone.")
    concept: str | None = None
    probability: float | None = Field(None, description="The highest over the frontal views; null if unassessed.")
    threshold: float | None = None
    state: FindingState = "unassessed"
    view: int | None = Field(None, description="The number of the view that gave the probability.")
    location: Location | None = Field(None, description="Given for a present finding, and with every heat map.")
    heat_map: list[list[int]] | None = Field(None, description="On request: rows of 0..255 over the view's region.")


class Performance(FrozenModel):
    """Measured on the cases that the thresholds were fitted to."""

    sensitivity: float
    precision: float | None
    positives: int
    cases: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        right = "" if self.precision is None else f", and {self.precision:.0%} of its alarms were right"
        return f"In calibration, magda found {self.sensitivity:.0%} of {self.positives} cases{right}."


class Clue(FrozenModel):
    quote: str
    time: str


class HistoryNote(FrozenModel):
    state: Literal["present", "uncertain", "absent", "not_mentioned"] = Field(description="The latest statement.")
    quote: str | None
    time: str | None
    trend: Literal["new", "persisting", "no_longer_detected"] | None
    clues: list[Clue] = Field(description="Recent symptoms, lab values, and lists of possible causes that name it.")
    effect: str = Field(description="What the history changed.")
    score_without_history: float | None
    verdict_without_history: Verdict | None = Field(description="Null for the methods in which an LLM decides.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        said = {"present": "reported", "uncertain": "suspected", "absent": "not found"}.get(self.state)
        trend = f"{TRENDS[self.trend]} " if self.trend else ""
        latest = f'Last {said} on {self.time}: "{self.quote}"' if said else "No earlier statement."
        clues = [f'Also, on {clue.time}: "{clue.quote}"' for clue in self.clues]
        return " ".join([trend + latest, *clues, self.effect])


class HistorySummary(FrozenModel):
    events_used: int
    events_ignored: int = Field(description="Those less than an hour before the study, or after it.")
    labs_in_unknown_units: int


class Comparison(FrozenModel):
    """With the earlier image, which is read by the same thresholds and without history."""

    change: Literal["new", "persisting", "no_longer_detected", "neither", "undetermined"]
    prior_verdict: Verdict
    prior_score: float | None
    progression: dict[str, float] | None = Field(description="From BioViL-T's temporal path, for a persisting disease.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        score = "" if self.prior_score is None else f", with a score of {self.prior_score:.2f}"
        courses = ", ".join(f"{course} {share:.0%}" for course, share in (self.progression or {}).items())
        return f"On the earlier image: {SPOKEN[self.prior_verdict]}{score}." + f" Course: {courses}." * bool(courses)


class TestMetrics(FrozenModel):
    """How a trained model did on patients that it had not been trained on."""

    cases: int
    positives: int
    auroc: float | None
    auprc: float | None


class SecondOpinion(FrozenModel):
    """From the site's trained history model. It never changes the verdict."""

    probability: float
    reports: int = Field(description="How many earlier reports the model read.")
    trial: TestMetrics

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        trial = self.trial
        tested = "It is untested for this disease."
        if trial.auroc is not None:
            tested = f"Its AUROC was {trial.auroc:.2f} on {trial.cases} studies, {trial.positives} with this disease."
        return f"The history model gives it {self.probability:.0%} (earlier reports read: {self.reports}). {tested}"


class Diagnosis(FrozenModel):
    name: str
    verdict: Verdict
    score: float | None = Field(description="For ranking, not a probability; null if nothing was assessed.")
    urgency: Urgency = Field(description="How soon the disease needs attention if it is present.")
    findings: list[FindingResult]
    reasoning: str = Field(description="The diagnosis agent's chain of thought.")
    refinement: str = Field("", description="The refinement agent's, and any rule that overrode the reasoning.")
    caveats: list[str] = Field([], description="Why this film weakens the verdict, such as a bedside AP view.")
    history: HistoryNote | None = None
    comparison: Comparison | None = None
    second_opinion: SecondOpinion | None = None
    codes: Codes = Codes()
    performance: Performance | None = Field(None, description="Null where the disease is not calibrated.")

    def remarks(self) -> list[str]:
        """What a reader is told after the two agents' reasoning."""
        lines = [f"History: {self.history.summary}"] if self.history else []
        lines += [each.summary for each in (self.comparison, self.second_opinion, self.performance) if each]
        return lines + [f"Caution: {caveat}" for caveat in self.caveats]

    def seen(self) -> list[FindingResult]:
        """The present findings that speak for the disease."""
        return [finding for finding in self.findings if finding.state == "present" and finding.role != "against"]


class View(FrozenModel):
    number: int = Field(description="Counts the request's images from 1.")
    width: int
    height: int
    region: Box | None = Field(description="The part of the film that the encoder saw; null if it was set aside.")
    objection: str | None = Field(description="What the gate held against it.")
    preview: str | None = Field(None, description="On request: the film as magda read it, as a JPEG data URL.")


class Provenance(FrozenModel):
    magda: str
    source_digest: str
    method: str
    encoder: str
    encoder_digest: str
    supervised: bool = Field(description="True where the encoder was trained on disease labels, so not zero-shot.")
    engine: str
    guidelines: str
    guidelines_author: str | None
    guidelines_digest: str
    plan_digest: str
    plan_llm: str | None = Field(description="The LLM that compiled the plan.")
    llm: str | None = Field(description="The LLM that was asked about this study.")
    thresholds_digest: str
    history_model_digest: str | None = None


class Report(FrozenModel):
    diagnoses: list[Diagnosis]
    no_finding: bool | None = Field(description="True only if every disease is absent; null if that is undetermined.")
    label: str | None = Field(description="A single-label set's one label; null if undetermined, and for other sets.")
    urgency: Urgency | None = Field(description="The highest among the present diseases.")
    findings_text: str
    impression: str
    views: list[View]
    history: HistorySummary | None = None
    gate_overridden: bool = Field(description="True if an image was read although the gate objected.")
    calibrated: bool = Field(description="True if every assessed disease has calibrated thresholds.")
    notices: list[str] = Field(description="What a reader must know before relying on this report.")
    provenance: Provenance
    disclaimer: str = DISCLAIMER


class Prognosis(FrozenModel):
    risk: float = Field(description="The probability of death in hospital during this stay.")
    window_hours: float = Field(description="The model reads only this long from admission.")
    used: dict[str, int] = Field(description="How many events of each kind it read.")
    trial: TestMetrics
    notices: list[str] = Field(description="What a reader must know before relying on the risk.")
    magda: str
    model_digest: str
    disclaimer: str = DISCLAIMER
