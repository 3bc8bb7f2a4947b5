"""What magda answers. These descriptions are also the API's documentation."""

from datetime import datetime
from typing import Literal

from jinja2 import Environment, PackageLoader
from pydantic import BaseModel, ConfigDict, Field, computed_field

from magda.guidelines.model import Codes, Urgency, name_key
from magda.verdicts import FindingState, Verdict

DISCLAIMER = "Decision support for research. Not a medical device: a clinician must check every result."
# A film cannot rule a disease out, so people never read "absent".
VERDICT_WORDS = {Verdict.PRESENT: "present", Verdict.ABSENT: "not detected", Verdict.UNDETERMINED: "undetermined"}
NOT_CHECKED = "not checked"
TIPPED = "tipped by the history"
URGENCIES = ("urgent", "soon", "routine")
FEW_POSITIVES = 100  # A model that was tested on fewer is called unproven.
# The fields of a report that tell whose it is and when it was read. Batch files leave them out.
IDENTITY = {"id", "read_at", "patient", "study"}
TRENDS = {"new": "New.", "persisting": "Persisting.", "no_longer_detected": "Reported before, not detected now."}


def percent(probability: float) -> str:
    """Rounded down, so that what is only possible never reads 50%. No film gives certainty either way."""
    return "under 1%" if probability < 0.01 else f"{min(int(100 * probability + 1e-9), 99)}%"


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True)


class Box(FrozenModel):
    """Fractions of the film's width and height."""

    left: float
    top: float
    right: float
    bottom: float


class Location(FrozenModel):
    """Where the finding's heat map peaks, in this patient's lungs. It has a side, a zone or both."""

    side: Literal["left", "right", "midline"] | None = Field(
        description="The patient's side; null on a mirrored film, or where the tool is not known to get it right."
    )
    zone: Literal["upper", "middle", "lower"] | None = Field(
        description="A third of that lung's height; null where the tool is not known to get it right."
    )
    x: float = Field(description="Fraction of the film's width.")
    y: float = Field(description="Fraction of the film's height.")

    def __str__(self) -> str:
        if self.side == "midline":
            words = [self.zone, "midline"]
        elif self.zone:
            words = [self.side, self.zone, "zone"]
        else:
            words = [self.side, "side of the chest"]
        return " ".join(filter(None, words))


class FindingResult(FrozenModel):
    name: str
    role: Literal["decisive", "supporting", "against"]
    kind: Literal["sign", "resemblance", "measure"] = Field(
        "sign", description="A resemblance is a classifier's opinion of the film or a part, and no sign that was seen."
    )
    positive: str = Field(description="What was asked, and not a result: a sign's prompt, exactly as encoded.")
    negative: str | None = Field(description="Its counterpart; null where the positive prompt is scored alone.")
    concept: str | None = Field(None, description="The label that a resemblance is to.")
    tool: str | None = Field(None, description="The one that assessed it, or null.")
    probability: float | None = Field(None, description="The highest over the frontal views; null if unassessed.")
    threshold: float | None = None
    value: float | None = Field(None, description="A measure's own number. Its probability is 0.5 at its limit.")
    state: FindingState = FindingState.UNASSESSED
    validated: bool = Field(False, description="True if its threshold was fitted to labelled cases.")
    counted: bool = Field(True, description="False if it had no say in the verdict, as when a validated tool decided.")
    view: int | None = Field(None, description="The number of the view that gave the probability.")
    location: Location | None = Field(
        None, description="For a present finding or with a heat map; null where neither side nor zone may be stated."
    )
    heat_map: list[list[int]] | None = Field(None, description="On request: rows of 0..255 over the view's region.")

    @computed_field(description="The state, as people are to read it.")  # type: ignore[prop-decorator]
    @property
    def state_text(self) -> str:
        if self.state is FindingState.UNASSESSED:
            return "Not assessed"
        if not self.counted:
            found, not_found = "Flagged but not counted", "Not flagged"
        elif self.kind != "sign":
            found, not_found = "Found", "Not found"
        else:
            found, not_found = "Seen", "Not seen"
        return found if self.state is FindingState.PRESENT else not_found


class Performance(FrozenModel):
    """Measured on cases that were each left out of the fit that judged them."""

    sensitivity: float
    sensitivity_interval: tuple[float, float] = Field(description="95%.")
    specificity: float
    precision: float | None
    positives: int
    cases: int
    source: str = Field(description="Whose cases they were.")
    caution: str | None = Field(None, description="A worse figure from a test, and how this study may differ.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        low, high = self.sensitivity_interval
        found = f"magda found {self.sensitivity:.0%} of the {self.positives} with it ({low:.0%} to {high:.0%})"
        right = "" if self.precision is None else f", and {self.precision:.0%} of its alarms were right"
        measured = f"On {self.cases:,} {self.source}, each held out from fitting, {found}{right}."
        return " ".join(filter(None, [measured, self.caution]))


class Clue(FrozenModel):
    quote: str
    time: str
    understood: bool = Field(True, description="False for a mention that could not be read, and so has no weight.")

    @property
    def summary(self) -> str:
        opening = "Also" if self.understood else "Not understood, and given no weight"
        return f'{opening}, on {self.time}: "{self.quote}"'


class HistoryNote(FrozenModel):
    state: Literal["present", "uncertain", "absent", "not_mentioned"] = Field(description="The latest statement.")
    quote: str | None
    time: str | None
    active: bool = Field(False, description="True if it was reported or suspected of late, and not as old or healed.")
    other_side: bool = Field(False, description="True if the film points to the side that the report did not name.")
    trend: Literal["new", "persisting", "no_longer_detected"] | None
    clues: list[Clue] = Field(description="Recent symptoms and labs, lists of possible causes, and unclear mentions.")
    effect: str = Field(description="What the history changed.")
    score_without_history: float | None
    verdict_without_history: Verdict | None = Field(description="What the film alone gives.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        said = {"present": "reported", "uncertain": "suspected", "absent": "not found"}.get(self.state)
        trend = f"{TRENDS[self.trend]} " if self.trend else ""
        side = ", on the other side," if self.other_side else ""
        latest = f'Last {said}{side} on {self.time}: "{self.quote}"' if said else "No earlier statement."
        clues = [clue.summary for clue in self.clues]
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
        earlier = f"On the earlier image: {VERDICT_WORDS[self.prior_verdict]}{score}."
        return f"{earlier} Course: {courses}." if courses else earlier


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
    certainty: Literal["likely", "possible"] | None = Field(
        None, description="Null unless the verdict is present. It is `likely` from a probability of 0.5."
    )
    probability: float | None = Field(None, description="From the film alone; null unless labelled cases gave it one.")
    checked: bool = Field(True, description="False where the verdict is undetermined because no tool can assess it.")
    tipped_by_history: bool = Field(False, description="True where the film alone would not make it present.")
    score: float | None = Field(description="For ranking, not a probability; null if nothing was assessed.")
    urgency: Urgency = Field(description="How soon the disease needs attention if it is present.")
    action: str | None = Field(None, description="The guideline's next step if the disease is present.")
    findings: list[FindingResult]
    reasoning: str = Field(description="The diagnosis agent's chain of thought.")
    refinement: str = Field("", description="The refinement agent's, and any rule that overrode the reasoning.")
    caveats: list[str] = Field([], description="Why this film weakens the verdict, such as a bedside AP view.")
    history: HistoryNote | None = None
    comparison: Comparison | None = None
    second_opinion: SecondOpinion | None = None
    codes: Codes = Codes()
    performance: Performance | None = Field(None, description="Null where the disease is not calibrated.")
    false_alarms: float | None = Field(
        None, description="For a disease that is judged against normal films: the share of those that it flags."
    )

    @computed_field(description="The verdict, as people are to read it.")  # type: ignore[prop-decorator]
    @property
    def verdict_text(self) -> str:
        words = self.certainty or (VERDICT_WORDS[self.verdict] if self.checked else NOT_CHECKED)
        if self.tipped_by_history:
            return f"{words}, {TIPPED}"
        return f"{words}, {percent(self.probability)}" if self.certainty and self.probability is not None else words

    def __repr__(self) -> str:
        return f"<Diagnosis {self.name}: {self.verdict_text}>"

    def next_step(self) -> str | None:
        """The action, where the verdict calls for it."""
        return self.action if self.verdict is Verdict.PRESENT else None

    def remarks(self) -> list[str]:
        """What a reader is told after the two agents' reasoning."""
        lines = [f"History: {self.history.summary}"] if self.history else []
        lines += [note.summary for note in (self.comparison, self.second_opinion, self.performance) if note]
        return lines + [f"Caution: {caveat}" for caveat in self.caveats]

    def support(self) -> list[FindingResult]:
        """The present findings that counted for the disease."""
        present = [finding for finding in self.findings if finding.state is FindingState.PRESENT]
        return [finding for finding in present if finding.counted and finding.role != "against"]


def by_importance(diagnoses: list[Diagnosis]) -> list[Diagnosis]:
    """Present before undetermined before not detected. Among each the urgent come first, and then the likely."""
    verdicts = (Verdict.PRESENT, Verdict.UNDETERMINED, Verdict.ABSENT)

    def rank(diagnosis: Diagnosis) -> tuple[float, ...]:
        urgency, probability = URGENCIES.index(diagnosis.urgency), diagnosis.probability or 0
        return verdicts.index(diagnosis.verdict), urgency, -probability, -(diagnosis.score or 0)

    return sorted(diagnoses, key=rank)


Polygon = list[tuple[float, float]]


class Outlines(FrozenModel):
    """Corners as [x, y], in fractions of the film's width and height. An organ that was not found is null."""

    right_lung: Polygon | None = None
    left_lung: Polygon | None = Field(None, description="On a mirrored film, this is the lung on the heart's side.")
    heart: Polygon | None = None


class Measurements(FrozenModel):
    cardiothoracic_ratio: float | None = Field(
        None, description="The heart's width over the chest's; null where it cannot be measured."
    )
    view: int | None = Field(None, description="The number of the view that it was measured on.")
    caveats: list[str] = Field([], description="Why the usual limit of 0.50 does not hold, as on an AP view.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        if self.cardiothoracic_ratio is None:
            return "The cardiothoracic ratio could not be measured."
        return " ".join([f"Cardiothoracic ratio: {self.cardiothoracic_ratio:.2f}.", *self.caveats])


class View(FrozenModel):
    number: int = Field(description="Counts the request's images from 1.")
    width: int
    height: int
    region: Box | None = Field(description="The part of the film that any tool saw; null if it was set aside.")
    objection: str | None = Field(description="What the gate held against it.")
    mirrored: bool = Field(
        False, description="True where the film seems mirrored, or the heart lies on the right. No side is then stated."
    )
    outlines: Outlines | None = Field(None, description="With heat maps: the lungs and the heart.")
    preview: str | None = Field(None, description="On request: the film as magda read it, as a JPEG data URL.")


class ToolRecord(FrozenModel):
    name: str = Field(description="As a finding's `tool` gives it.")
    model: str = Field(description="Which weights these are.")
    digest: str
    supervised: bool
    engine: str


class Provenance(FrozenModel):
    magda: str
    source_digest: str
    method: str
    encoder: str = Field(description="The names of `tools`, between commas.")
    encoder_digest: str
    tools: list[ToolRecord] = Field([], description="Those that the method could use.")
    missing_tools: list[str] = Field([], description="The parts of the default that could not be loaded.")
    supervised: bool = Field(description="True if a tool trained on disease labels gave evidence, so not zero-shot.")
    engine: str
    anatomy_digest: str | None = Field(None, description="Of the weights that outline the lungs and the heart.")
    guidelines: str
    guidelines_author: str | None
    guidelines_digest: str
    single_label: bool = False
    plan_digest: str
    plan_llm: str | None = Field(description="The LLM that compiled the plan.")
    llm: str | None = Field(description="The LLM that was asked about this study.")
    thresholds_digest: str
    history_model_digest: str | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        tools = []
        for tool in self.tools:
            details = [] if tool.name.endswith(tool.model) else [tool.model]
            if tool.supervised:
                details.append("supervised, not zero-shot")
            tools.append(f"{tool.name} ({'; '.join(details)})" if details else tool.name)
        made_with = " and ".join(tools) or self.encoder
        return f"magda {self.magda} with {made_with}; guidelines {self.guidelines}; method {self.method}."


class Patient(FrozenModel):
    id: str | None = None
    name: str | None = Field(None, description="As DICOM writes it: family^given.")


class StudyIdentity(FrozenModel):
    uid: str | None = None
    time: str | None = Field(None, description="ISO 8601, with as much of the time and the zone as the DICOM states.")
    accession: str | None = None


class Abnormal(FrozenModel):
    probability: float | None = Field(None, description="That anything is wrong with the film, whatever the set.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str | None:
        return (
            None if self.probability is None else f"Probability that the film is abnormal: {percent(self.probability)}."
        )


class Incidental(FrozenModel):
    name: str
    probability: float
    urgency: Urgency


class Report(FrozenModel):
    impression: str
    urgency: Urgency | None = Field(description="The highest among the present and the incidental diseases.")
    no_finding: bool | None = Field(
        description="True only if every disease is absent and the film does not look abnormal; null if undetermined."
    )
    label: str | None = Field(description="A single-label set's one label; null if undetermined, and for other sets.")
    abnormal: Abnormal = Abnormal()
    incidental: list[Incidental] = Field([], description="Diseases that are likely, and outside the chosen set.")
    notices: list[str] = Field(description="What a reader must know before relying on this report.")
    id: str | None = Field(None, description="The same whenever this study is read, and its name in the worklist.")
    read_at: datetime | None = None
    patient: Patient | None = Field(None, description="From the DICOM, or null.")
    study: StudyIdentity | None = Field(None, description="From the DICOM, or null.")
    findings_text: str
    measurements: Measurements = Measurements()
    diagnoses: list[Diagnosis]
    views: list[View]
    history: HistorySummary | None = None
    gate_overridden: bool = Field(description="True if an image was read although the gate objected.")
    calibrated: bool = Field(description="True if every assessed disease has calibrated thresholds.")
    provenance: Provenance
    disclaimer: str = DISCLAIMER

    def __eq__(self, other: object) -> bool:
        """Two reports are equal if they say the same, whenever they were made."""
        return isinstance(other, Report) and dict(self, read_at=None) == dict(other, read_at=None)

    def __getitem__(self, disease: str) -> Diagnosis:
        """By its name, whatever the case or punctuation."""
        for diagnosis in self.diagnoses:
            if name_key(diagnosis.name) == name_key(str(disease)):
                return diagnosis
        raise KeyError(f"{disease} is not among: {', '.join(diagnosis.name for diagnosis in self.diagnoses)}")

    def __contains__(self, disease: object) -> bool:
        """Whether the guidelines have the disease, and not whether it is present."""
        return any(name_key(diagnosis.name) == name_key(str(disease)) for diagnosis in self.diagnoses)

    def __repr__(self) -> str:
        notices = f" ({len(self.notices)} in .notices)" if self.notices else ""
        return f"<Report by {self.provenance.guidelines}: {self.impression}{notices}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        template = Environment(loader=PackageLoader("magda.reporting", ""), autoescape=True).get_template(
            "notebook.html"
        )
        return template.render(report=self, diagnoses=by_importance(self.diagnoses))


class Prognosis(FrozenModel):
    risk: float = Field(description="The probability of death in hospital during this stay.")
    window_hours: float = Field(description="The model reads only this long from admission.")
    used: dict[str, int] = Field(description="How many events of each kind it read.")
    trial: TestMetrics
    notices: list[str] = Field(description="What a reader must know before relying on the risk.")
    magda: str
    model_digest: str
    disclaimer: str = DISCLAIMER
