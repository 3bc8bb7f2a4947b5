"""One study in, one report out. The API, the command line and the evaluator all come through here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from magda import __version__, limits
from magda.agents.catalogue import SUFFIX, Catalogue
from magda.agents.consultation import consult
from magda.agents.method import METHODS, Method, method_named
from magda.agents.notices import notices_for, overridden, views_of
from magda.agents.plan import Plan, read_plan
from magda.agents.screening import Screening, by_name_alone
from magda.agents.study import Prior, Study, Views, check_patient, check_prior, history_for
from magda.agents.summary import summarise
from magda.calibration import Calibration, read_calibration
from magda.engines import Hardware
from magda.errors import InputError, NotAllowedError, SetupError
from magda.guidelines.model import GuidelineSet
from magda.guidelines.reader import read_guideline_file
from magda.history.events import History
from magda.history.reader import read_history
from magda.history.times import read_moment
from magda.imaging.gate import Gate
from magda.imaging.study import StudyImage, admit
from magda.llm import LLM, open_llm
from magda.llm.session import AnswerCache, LLMSession, Progress
from magda.reporting.report import Prognosis, Provenance, Report
from magda.settings import Settings, load_settings
from magda.storage import DiskCache, digest, read_file, source_digest
from magda.tools import load_encoder
from magda.tools.clip_tool import ClipTool
from magda.tools.encoder import Encoder, TemporalEncoder

if TYPE_CHECKING:
    from magda.timeline.serving.opinion import Opinions
    from magda.timeline.serving.prognosis import Prognoses

File = bytes | str | PathLike[str]
Guidelines = str | PathLike[str] | GuidelineSet | Plan


class Magda:
    """Loads the models once. Keyword arguments are settings; `diagnose` is safe to call from many threads."""

    def __init__(
        self, settings: Settings | None = None, *, vision: Encoder | None = None, llm: LLM | None = None, **given: Any
    ) -> None:
        self.settings = settings or load_settings(**given)
        self.disk_cache = DiskCache(self.settings.cache)
        self.llm = llm or open_llm(self.settings, self.disk_cache)
        self.catalogue = Catalogue(self.settings, self.llm, self.disk_cache)
        hardware = Hardware(self.settings.device, self.settings.precision)
        self.encoder = vision or load_encoder(self.settings.encoder, hardware, self.disk_cache)
        self.tool, self.gate = ClipTool(self.encoder), Gate(self.disk_cache)
        self.calibration = self._load_calibration()
        self._memory = AnswerCache()
        self._opinions: Opinions | None = None
        self._prognoses: Prognoses | None = None
        if self.settings.history_model or self.settings.mortality_model:
            self._load_trained_models(hardware)

    def diagnose(
        self,
        images: File | Sequence[File],
        guidelines: Guidelines | None = None,
        method: str | Method | None = None,
        *,
        history: File | Mapping[str, Any] | History | None = None,
        study_time: str | None = None,
        prior_image: File | None = None,
        override_gate: bool = False,
        heat_maps: bool = False,
        previews: bool = False,
    ) -> Report:
        """`images` are the views of one study. `guidelines` is a set's name or a file."""
        chosen = self.method(method)
        study = self.look(images, override_gate, history, study_time, prior_image)
        return self.reason(study, self.plan(guidelines, chosen), chosen, heat_maps=heat_maps, previews=previews)

    def method(self, method: str | Method | None) -> Method:
        chosen = method if isinstance(method, Method) else method_named(method or self.settings.method)
        self.catalogue.allow(chosen)
        return chosen

    def plan(self, guidelines: Guidelines | None, method: Method, progress: Progress | None = None) -> Plan:
        source = guidelines or self.settings.guidelines
        if isinstance(source, str) and (
            source.strip().casefold() in self.catalogue.names or not Path(source).is_file()
        ):
            source = self.catalogue.named(source)
        elif isinstance(source, str | PathLike):
            self.catalogue.allow(method, own_guidelines=True)
            source = read_plan(Path(source)) if str(source).endswith(SUFFIX) else read_guideline_file(Path(source))
        plan = source if isinstance(source, Plan) else self.catalogue.plan_for(source, method, progress)
        if not method.guidelines:
            plan = self.catalogue.without_guidelines(plan, method)
        return by_name_alone(plan) if method.prompts == "name" else plan

    def look(
        self,
        images: File | Sequence[File],
        override_gate: bool = False,
        history: File | Mapping[str, Any] | History | None = None,
        study_time: str | None = None,
        prior_image: File | None = None,
    ) -> Study:
        """All that does not depend on the guidelines."""
        files = [images] if isinstance(images, bytes | str | PathLike) else images
        history = None if history is None else _history(history)
        films = admit([_bytes(file, limits.REQUEST_BYTES) for file in files], self.gate, override_gate)
        if history is not None:
            history = history_for(films, history, read_moment(study_time, "study_time") if study_time else None)
        study = Study(films, self._embed(films), history)
        if self._opinions:
            study = replace(study, opinions=self._opinions.of(study))
        return study if prior_image is None else self.with_prior(study, prior_image, override_gate)

    def reason(
        self,
        study: Study,
        plan: Plan,
        method: Method,
        *,
        heat_maps: bool = False,
        previews: bool = False,
        session: LLMSession | None = None,
    ) -> Report:
        """All that follows from the guidelines. It never touches the encoder's image model."""
        session = session or LLMSession(self.llm, self._memory)
        outcome = consult(Screening(self.tool, plan, method, self.calibration, study.views, heat_maps), study, session)
        calibrated = [each.calibrated for each in outcome.screened if each.can_be_judged]
        return Report(
            diagnoses=outcome.diagnoses,
            **summarise(plan, outcome.diagnoses),
            views=views_of(study, previews),
            history=outcome.history,
            gate_overridden=overridden(study),
            calibrated=bool(calibrated) and all(calibrated),
            notices=notices_for(study, outcome),
            provenance=self._provenance(plan, method, session.llm.name if session.asked else None),
        )

    def prognose(
        self,
        admission_time: str,
        history: File | Mapping[str, Any] | History | None = None,
        images: Sequence[File] = (),
        image_times: Sequence[str] = (),
    ) -> Prognosis:
        """The risk of death in this stay, by the site's mortality model. A DICOM image needs no time."""
        if not self._prognoses:
            raise NotAllowedError("This site has no mortality model. Train one, and set MAGDA_MORTALITY_MODEL.")
        admitted = read_moment(admission_time, "admission_time")
        records = History([]) if history is None else _history(history)
        films = admit([_bytes(file, limits.REQUEST_BYTES) for file in images], self.gate) if images else []
        check_patient(films, records)
        return self._prognoses.of(admitted, records, films, [read_moment(each, "image_time") for each in image_times])

    def _embed(self, films: list[StudyImage]) -> Views:
        return [(film, self.encoder.embed(film.radiograph)) for film in films if film.used]

    def with_prior(self, study: Study, image: File, override_gate: bool = False) -> Study:
        try:
            (earlier,) = admit([_bytes(image, limits.REQUEST_BYTES)], self.gate, override_gate)
        except InputError as error:
            raise type(error)(f"prior_image: {error}") from None
        check_prior(study.films, earlier.radiograph)
        pair = None
        if isinstance(self.encoder, TemporalEncoder):
            pair = self.encoder.embed_pair(study.radiographs[0], earlier.radiograph)
        return replace(study, prior=Prior(self._embed([earlier]), pair))

    def questions(self, plan: Plan, method: Method) -> dict[str, list[str]]:
        """What the encoder is asked for each disease, which is what a calibration is tied to."""
        screening = Screening(self.tool, plan, method, None)
        return {disease.clinical_name: screening.keys(screening.probes(disease)) for disease in plan.diseases}

    def warm_up(self) -> None:
        """Encode the default set's prompts now, so that the first request does not wait for the text model."""
        screening = Screening(self.tool, self.catalogue.named(self.settings.guidelines), METHODS["compiled"], None)
        self.tool.prepare([probe for disease in screening.plan.diseases for probe in screening.probes(disease)])

    def _load_trained_models(self, hardware: Hardware) -> None:
        """Imported here, since torch takes seconds to load."""
        from magda.timeline.model.encoders import Encoders
        from magda.timeline.serving.opinion import Opinions
        from magda.timeline.serving.prognosis import Prognoses

        encoders = Encoders(hardware, self.disk_cache, {self.settings.encoder: self.encoder})
        if source := self.settings.history_model:
            self._opinions = Opinions(source, encoders, self.encoder.facts.digest)
        if source := self.settings.mortality_model:
            self._prognoses = Prognoses(source, encoders)

    def _load_calibration(self) -> Calibration | None:
        if not (path := self.settings.calibration or self.encoder.facts.calibration):
            return None
        calibration = read_calibration(path)
        if calibration.encoder_digest != self.encoder.facts.digest:
            raise SetupError(
                f"{path} was fitted for other weights ({calibration.encoder}). Run `magda calibrate` again."
            )
        if self.settings.calibration and calibration.guidelines.casefold() in self.catalogue.names:
            plan = self.catalogue.named(calibration.guidelines)
            asked = {name: set(keys) for name, keys in self.questions(plan, METHODS["compiled"]).items()}
            if any(asked.get(each.disease) != each.thresholds.keys() for each in calibration.diseases):
                raise SetupError(
                    f"{path} was fitted for other prompts than {plan.name}'s. Run `magda calibrate` again."
                )
        return calibration

    def _provenance(self, plan: Plan, method: Method, llm: str | None) -> Provenance:
        facts = self.encoder.facts
        return Provenance(
            magda=__version__,
            source_digest=source_digest(),
            method=method.name,
            encoder=facts.name,
            encoder_digest=facts.digest,
            supervised=facts.supervised,
            engine=facts.engine,
            guidelines=plan.name,
            guidelines_author=plan.author,
            guidelines_digest=plan.guidelines_digest,
            plan_digest=plan.digest,
            plan_llm=plan.llm,
            llm=llm,
            thresholds_digest=self.calibration.digest if self.calibration else digest(facts.threshold),
            history_model_digest=self._opinions.model.digest if self._opinions else None,
        )


def _history(source: File | Mapping[str, Any] | History) -> History:
    if isinstance(source, History):
        return source
    return read_history(source if isinstance(source, Mapping) else _bytes(source, limits.HISTORY_BYTES))


def _bytes(file: File, limit: int) -> bytes:
    return file if isinstance(file, bytes) else read_file(Path(file), limit)
