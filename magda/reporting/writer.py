"""The last step: the agents' interpretation of a study becomes a `Report`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from magda import __version__
from magda.agents.conclusion import Interpretation
from magda.agents.history.records import Records
from magda.agents.method import Method
from magda.agents.whole_film import WholeFilm
from magda.calibration.model import CalibratedEncoder
from magda.guidelines.plan import Plan
from magda.odds import within_bounds
from magda.reporting.diagnoses import DiagnosisWriter
from magda.reporting.identity import id_of, patient_of, study_of
from magda.reporting.impression import ImpressionWriter
from magda.reporting.location import region_seen
from magda.reporting.measurements import measurements_of
from magda.reporting.notices import (
    anatomy_notices,
    calibration_notices,
    failed_tool_notices,
    history_notices,
    image_notices,
    missing_tool_notices,
    unread_notices,
)
from magda.reporting.reasoning import quote_for
from magda.reporting.report import (
    Abnormal,
    Diagnosis,
    HistorySummary,
    Incidental,
    Provenance,
    Report,
    SecondOpinion,
    ToolRecord,
)
from magda.reporting.summary import findings_text_of, no_finding_of, urgency_of
from magda.reporting.views import view_of
from magda.storage import digest, source_digest
from magda.study import Study
from magda.tools.protocol import ToolInfo

NO_FINDING = "No Finding"


@dataclass(frozen=True)
class Setup:
    """All that a report depends on, other than its study."""

    plan: Plan
    method: Method
    tools: Sequence[ToolInfo]
    missing_tools: Sequence[str]
    calibrated_tools: Sequence[str]  # by name, whether loaded or not
    lapsed_diseases: Sequence[str]  # those whose calibration needs a tool that is not loaded
    encoders_in_force: Sequence[CalibratedEncoder]
    anatomy_digest: str
    thresholds_digest: str
    history_model_digest: str | None

    @property
    def encoder_digest(self) -> str:
        digests = [tool.digest for tool in self.tools]
        return digests[0] if len(digests) == 1 else digest(digests)

    @property
    def digest(self) -> str:
        models = self.encoder_digest, self.anatomy_digest, self.thresholds_digest, self.history_model_digest
        return digest([self.plan.digest, self.method.describe(), models])


def write_report(
    study: Study,
    interpretation: Interpretation,
    setup: Setup,
    *,
    llm: str | None,
    opinions: Mapping[str, SecondOpinion],
    heat_maps: bool,
    previews: bool,
) -> Report:
    """`llm` is the one that was asked about this study, if any."""
    views, records = study.measured.views, interpretation.records
    regions = {view.number: region_seen(view, [tool.name for tool in setup.tools]) for view in views}
    frames = regions if heat_maps else None
    quote = quote_for(interpretation.conclusions)
    writer = DiagnosisWriter(setup.method, interpretation.label, views, opinions, frames, quote)
    diagnoses = [writer.write(conclusion) for conclusion in interpretation.conclusions]

    notices = list(missing_tool_notices(setup.missing_tools, setup.calibrated_tools, setup.lapsed_diseases))
    notices += failed_tool_notices(setup.encoders_in_force, setup.plan)
    notices += calibration_notices(interpretation)
    notices += image_notices(study)
    notices += anatomy_notices(views)
    notices += unread_notices(study)
    if records:
        notices += history_notices(records)
    if opinions and not any(diagnosis.second_opinion for diagnosis in diagnoses):
        notices.append("There is no second opinion: the history model's labels name no disease of these guidelines.")

    film = interpretation.film
    anatomies = {view.number: view.anatomy for view in views}
    listed_views = [
        view_of(image, regions.get(image.number), anatomies.get(image.number), outlines=heat_maps, preview=previews)
        for image in study.images
    ]
    read = [*study.used_images, *filter(None, [study.prior])]
    films = study.films
    return Report(
        id=id_of(films),
        read_at=datetime.now(UTC),
        patient=patient_of(films),
        study=study_of(films),
        diagnoses=diagnoses,
        no_finding=no_finding_of(diagnoses, film),
        abnormal=_abnormal(film, diagnoses),
        incidental=[
            Incidental(name=each.entry.disease, probability=within_bounds(each.probability), urgency=each.entry.urgency)
            for each in film.incidental
        ],
        label=_label(interpretation, diagnoses) if setup.plan.single_label else None,
        urgency=urgency_of(diagnoses, film),
        findings_text=findings_text_of(diagnoses),
        impression=ImpressionWriter(diagnoses, setup.plan, interpretation).write(),
        measurements=measurements_of(views),
        views=listed_views,
        history=_history_summary(records) if records else None,
        gate_overridden=any(image.objection for image in read),
        calibrated=bool(interpretation.judged) and all(disease.is_calibrated for disease in interpretation.judged),
        notices=notices,
        provenance=_provenance(setup, diagnoses, llm),
    )


def _abnormal(film: WholeFilm, diagnoses: list[Diagnosis]) -> Abnormal:
    """It is fitted apart, but cannot be less probable than a disease that the report names."""
    if film.abnormal is None:
        return Abnormal()
    named = [each.probability or 0 for each in diagnoses if each.certainty]
    named += [each.probability for each in film.incidental]
    return Abnormal(probability=within_bounds(max([film.abnormal.probability, *named])))


def _label(interpretation: Interpretation, diagnoses: list[Diagnosis]) -> str | None:
    if interpretation.label:
        return interpretation.label.disease
    return NO_FINDING if no_finding_of(diagnoses, interpretation.film) else None


def _history_summary(records: Records) -> HistorySummary:
    return HistorySummary(
        events_used=records.events_used,
        events_ignored=records.events_ignored,
        labs_in_unknown_units=records.labs_in_unknown_units,
    )


def _provenance(setup: Setup, diagnoses: list[Diagnosis], llm: str | None) -> Provenance:
    plan, tools = setup.plan, setup.tools
    used = {finding.tool for diagnosis in diagnoses for finding in diagnosis.findings}
    return Provenance(
        magda=__version__,
        source_digest=source_digest(),
        method=setup.method.name,
        encoder=",".join(tool.name for tool in tools),
        encoder_digest=setup.encoder_digest,
        tools=[ToolRecord.model_validate(tool, from_attributes=True) for tool in tools],
        missing_tools=list(setup.missing_tools),
        supervised=any(tool.supervised for tool in tools if tool.name in used),
        engine=", ".join(tool.engine for tool in tools),
        anatomy_digest=setup.anatomy_digest,
        guidelines=plan.name,
        guidelines_author=plan.author,
        guidelines_digest=plan.guidelines_digest,
        single_label=plan.single_label,
        plan_digest=plan.digest,
        plan_llm=plan.llm,
        llm=llm,
        thresholds_digest=setup.thresholds_digest,
        history_model_digest=setup.history_model_digest,
    )
