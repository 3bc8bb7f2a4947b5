"""The one service: a study in, a report out. The API, the commands, the listener and the evaluator all call it."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from magda import inputs
from magda.agents.conclusion import Interpretation
from magda.agents.method import Method, method_named
from magda.agents.screening.routed import RoutedDisease
from magda.calibration.model import Calibration
from magda.calibration.reference import Reference
from magda.calibration.thresholds import Thresholds, read_shipped_calibrations, read_site_calibration
from magda.errors import InputError, NotAllowedError, SetupError
from magda.guidelines.catalogue import SUFFIX, Catalogue
from magda.guidelines.model import GuidelineSet
from magda.guidelines.plan import Plan, read_plan
from magda.guidelines.reader import read_guideline_file, read_guidelines
from magda.history.events import History
from magda.imaging.gate import Gate
from magda.imaging.phantom import phantom
from magda.imaging.study import StudyImage, admit
from magda.inputs import HistoryInput, ImageInput
from magda.llm import LLM, open_llm
from magda.llm.session import AnswerCache, LLMSession, Progress
from magda.parallel import in_parallel
from magda.pipeline import Pipeline
from magda.reporting.report import Prognosis, Report
from magda.reporting.writer import Setup, write_report
from magda.settings import Settings, load_settings
from magda.study import Study, check_patient, check_prior, history_for
from magda.tools.anatomy import AnatomyTool
from magda.tools.loading import LoadedTools, given_tools, load_tools
from magda.tools.measured import MeasuredStudy, MeasuredView
from magda.tools.protocol import LungTool, Tool, ToolContext

if TYPE_CHECKING:
    from magda.timeline.serving.opinion import Opinions
    from magda.timeline.serving.prognosis import Prognoses

Guidelines = str | PathLike[str] | Mapping[str, Any] | GuidelineSet | Plan


class Magda:
    """Loads the models once. Keyword arguments are settings; every method is safe to call from many threads."""

    def __init__(
        self, settings: Settings | None = None, *, tools: Sequence[Tool] = (), llm: LLM | None = None, **given: Any
    ) -> None:
        """`tools` and `llm` take the place of those that the settings name."""
        if not isinstance(settings, Settings | None):
            raise SetupError("Give settings as keywords, such as Magda(encoder='compact').")
        self.settings = load_settings(settings, **given)
        context = ToolContext.from_settings(self.settings)
        self.llm = llm or open_llm(self.settings, context.hub)
        self._answers = AnswerCache()
        self._catalogue = Catalogue(self.settings, self.llm, context.disk_cache)
        self._gate = Gate(context.disk_cache)
        self.anatomy = AnatomyTool(context)
        loaded = given_tools(tools) if tools else load_tools(self.settings.encoder, context)
        self.missing_tools = loaded.missing
        self._shipped_calibrations = read_shipped_calibrations(loaded.tools)
        path = self.settings.calibration
        calibration = read_site_calibration(path, loaded, self._catalogue, self.settings.state) if path else None
        self._configure(loaded.tools, calibration)
        if calibration and self._catalogue.has(calibration.guidelines):
            self._check_in_force(calibration)
        self._opinions: Opinions | None = None
        self._prognoses: Prognoses | None = None
        if self.settings.history_model or self.settings.mortality_model:
            self._load_trained_models(context, loaded)

    # Studies

    def diagnose(
        self,
        images: ImageInput | Iterable[ImageInput],
        guidelines: Guidelines | None = None,
        method: str | Method | None = None,
        *,
        history: HistoryInput | None = None,
        study_time: str | None = None,
        prior_image: ImageInput | None = None,
        override_gate: bool = False,
        heat_maps: bool = False,
        previews: bool = False,
    ) -> Report:
        """`images` are the views of one study. `guidelines` is a set's name, a file or a dict."""
        chosen = self.method(method)
        study = self.measure(
            images, chosen, history=history, study_time=study_time, prior_image=prior_image, override_gate=override_gate
        )
        return self.interpret(study, self.plan(guidelines, chosen), chosen, heat_maps=heat_maps, previews=previews)

    def diagnose_many(
        self,
        studies: Iterable[ImageInput | Iterable[ImageInput]],
        guidelines: Guidelines | None = None,
        method: str | Method | None = None,
        *,
        override_gate: bool = False,
        heat_maps: bool = False,
        previews: bool = False,
    ) -> list[Report | InputError]:
        """Each item is one image, or one study's views. A study that is refused gives its error in its place."""
        if inputs.is_one_image(studies) or isinstance(studies, Mapping) or not isinstance(studies, Iterable):
            raise InputError("diagnose_many takes a list of studies. For one study, call diagnose.")
        chosen = self.method(method)
        plan = self.plan(guidelines, chosen)

        def attempt(images: Any) -> Report | InputError:
            try:
                study = self.measure(images, chosen, override_gate=override_gate)
            except InputError as error:
                return type(error)(*error.args)  # Its traceback would keep the images in memory.
            return self.interpret(study, plan, chosen, heat_maps=heat_maps, previews=previews)

        return list(in_parallel(attempt, studies, self.settings.workers))

    def measure(
        self,
        images: ImageInput | Iterable[ImageInput],
        method: Method | None = None,
        *,
        history: HistoryInput | None = None,
        study_time: str | None = None,
        prior_image: ImageInput | None = None,
        override_gate: bool = False,
    ) -> Study:
        """The first half of `diagnose`, which needs no guidelines. With `method`, only the tools that it uses run."""
        if not isinstance(override_gate, bool):
            raise InputError("override_gate must be True or False.")
        records = None if inputs.is_left_out(history) else inputs.as_history(history)
        time = None if inputs.is_left_out(study_time) else inputs.as_moment(study_time, "study_time")
        admitted = admit(inputs.study_images(images), self._gate, override_gate)
        if records is not None:
            records = history_for(admitted, records, time)
        prior = None if inputs.is_left_out(prior_image) else self._admit_prior(prior_image, admitted, override_gate)
        return Study(admitted, self._pipeline_for(method).measure(admitted, prior), records, prior)

    def interpret(
        self,
        study: Study,
        plan: Plan | None = None,
        method: Method | None = None,
        *,
        heat_maps: bool = False,
        previews: bool = False,
        session: LLMSession | None = None,
    ) -> Report:
        """The second half. One study can be interpreted under many plans."""
        method = self.method(method)
        plan = plan or self.plan(None, method)
        session = session or LLMSession(self.llm, self._answers)
        pipeline = self._pipeline_for(method)
        if not pipeline.accepts(study.measured):
            study = replace(study, measured=pipeline.measure(study.images, study.prior))
        interpretation = pipeline.interpret(study.measured, study.history, plan, method, session)
        return write_report(
            study,
            interpretation,
            self.setup(plan, method),
            llm=session.llm.name if session.asked else None,
            opinions=self._opinions.of(study) if self._opinions else {},
            heat_maps=heat_maps,
            previews=previews,
        )

    def with_prior(self, study: Study, prior: MeasuredView, method: Method | None = None) -> Study | None:
        """The study beside the stored measurements of an earlier film, or None if they cannot be compared.

        The caller vouches that the film is this patient's, and that it was measured with these `digests`.
        """
        measured = replace(study.measured, prior=prior)
        return replace(study, measured=measured) if self._pipeline_for(method).accepts(measured) else None

    def conclude(self, measured: MeasuredStudy, plan: Plan) -> Interpretation:
        """What `compiled` makes of stored measurements, before it is put into words."""
        session = LLMSession(self.llm, self._answers)
        return self._all_tools.interpret(measured, None, plan, self.method("compiled"), session)

    def looks_normal(self, measured: MeasuredStudy) -> bool:
        """False also where no calibration in force can tell."""
        film = self._all_tools.whole_film(measured)
        return film.abnormal is not None and not film.looks_abnormal

    def prognose(
        self,
        admission_time: str,
        history: HistoryInput | None = None,
        images: Sequence[ImageInput] = (),
        image_times: Sequence[str] = (),
    ) -> Prognosis:
        """The risk of death in this stay, by the site's mortality model. A DICOM image needs no time."""
        if not self._prognoses:
            raise NotAllowedError("This site has no mortality model. Train one, and set MAGDA_MORTALITY_MODEL.")
        admitted = inputs.as_moment(admission_time, "admission_time")
        records = History([]) if history is None else inputs.as_history(history)
        files = inputs.study_images(images)
        films = admit(files, self._gate, one_study=False) if files else []
        check_patient(films, records)
        times = [inputs.as_moment(time, "image_time") for time in image_times]
        return self._prognoses.of(admitted, records, films, times)

    # Guidelines and methods

    @property
    def guideline_sets(self) -> list[str]:
        return self._catalogue.names

    def method(self, method: str | Method | None = None) -> Method:
        if inputs.is_left_out(method):
            method = self.settings.method
        chosen = method if isinstance(method, Method) else method_named(method)
        if self.settings.installed_plans_only and not chosen.screening.follows_plan:
            raise NotAllowedError("This site allows only its installed plans. Choose the method compiled or live.")
        return chosen

    def plan(
        self, guidelines: Guidelines | None = None, method: Method | None = None, progress: Progress | None = None
    ) -> Plan:
        """The guidelines' plan, which is compiled now if need be."""
        method = self.method(method)
        source = self._read_guidelines(self.settings.guidelines if inputs.is_left_out(guidelines) else guidelines)
        plan = source if isinstance(source, Plan) else self._catalogue.plan_for(source, method.follows_plan, progress)
        return plan if method.guidelines else self._catalogue.without_guidelines(plan, method.follows_plan)

    def named_plan(self, name: str) -> Plan:
        """For a remote caller, whose name must never be taken for a path."""
        return self._catalogue.named(name)

    def allow_own_guidelines(self) -> None:
        self._catalogue.allow_own_guidelines()

    def uploaded_plan(self, data: bytes, filename: str, method: Method) -> Plan | GuidelineSet:
        """A remote caller's plan, or the guidelines if they have yet to be compiled."""
        self._catalogue.allow_own_guidelines()
        guidelines = read_guidelines(data, filename)
        return self._catalogue.ready(guidelines, method.follows_plan) or guidelines

    # How it is set up

    @property
    def tools(self) -> tuple[Tool, ...]:
        return self._all_tools.tools

    @property
    def thresholds(self) -> Thresholds:
        return self._all_tools.thresholds

    @property
    def references(self) -> Mapping[str, Reference]:
        """By the tool's name."""
        return self._all_tools.references

    @property
    def calibrations(self) -> tuple[Calibration, ...]:
        return self._all_tools.thresholds.calibrations

    def digests(self, method: Method | None = None) -> dict[str, str]:
        """Of each model that measures a film, the anatomy too, by its name."""
        tools = [tool.info for tool in self._pipeline_for(method).tools]
        return {tool.name: tool.digest for tool in [*tools, self.anatomy.info]}

    def follows_lungs(self, tool: Tool) -> bool:
        """Whether its crop, if it has one, is moved where it would cut the lungs."""
        return tool.info.name in self._all_tools.following_lungs

    def route(self, plan: Plan, method: Method) -> list[RoutedDisease]:
        """What would be asked of which tool, against which threshold."""
        return self._pipeline_for(method).route(plan, method.screening)

    def setup(self, plan: Plan, method: Method) -> Setup:
        pipeline = self._pipeline_for(method)
        return Setup(
            plan,
            method,
            [tool.info for tool in pipeline.tools],
            self.missing_tools,
            [encoder.name for calibration in self.calibrations for encoder in calibration.encoders],
            pipeline.thresholds.lapsed(self.tools),
            [] if method.as_published else pipeline.thresholds.encoders_in_force(pipeline.tools),
            pipeline.anatomy.digest,
            pipeline.thresholds.digest_for(pipeline.tools),
            self._opinions.model.digest if self._opinions else None,
        )

    def reconfigured(self, tools: Sequence[Tool], calibration: Calibration | None) -> Self:
        """A service that shares this one's models, with only these tools and this calibration of the site's."""
        other = copy.copy(self)
        other._configure(tools, calibration)
        return other

    def as_if_shipped(self, calibration: Calibration) -> Self:
        """A service whose tools come with this calibration in place of their own."""
        other = copy.copy(self)
        other._shipped_calibrations = [calibration]
        return other.reconfigured(self.tools, None)

    def warm_up(self) -> None:
        """Read a generated film by the default set, so that the first request waits for no model."""
        compiled = self.method("compiled")
        images = [StudyImage(1, phantom(0), objection=None, used=True)]
        self.interpret(
            Study(images, self._all_tools.measure(images)), self.named_plan(self.settings.guidelines), compiled
        )

    def check_ready(self) -> None:
        """Raises an `UnavailableError` if the default method needs an LLM server that does not answer."""
        if self.method().asks_llm and self.settings.llm_url:
            from magda.llm.server import ServerLLM

            if isinstance(self.llm, ServerLLM):
                self.llm.models()

    def _configure(self, tools: Sequence[Tool], calibration: Calibration | None) -> None:
        thresholds = Thresholds([*filter(None, [calibration]), *self._shipped_calibrations])
        self._all_tools = Pipeline(tools, self.anatomy, thresholds, as_published=False)
        self._first_tool = Pipeline(tools[:1], self.anatomy, thresholds, as_published=True)

    def _pipeline_for(self, method: Method | None) -> Pipeline:
        return self._first_tool if method and method.as_published else self._all_tools

    def _check_in_force(self, calibration: Calibration) -> None:
        """A site must not believe that its calibration is in force where it is not."""
        plan = self.named_plan(calibration.guidelines)
        in_force = [disease.calibration for disease in self.route(plan, self.method("compiled"))]
        usable = Thresholds([calibration]).entries(self.tools)
        unused = [entry for entry in usable if entry not in in_force]
        if unused:
            raise SetupError(
                f"{self.settings.calibration} was fitted for other prompts or rules than {plan.name} has for "
                f"{', '.join(entry.disease for entry in unused)}. Run `magda calibrate` again."
            )

    def _read_guidelines(self, source: object) -> Plan | GuidelineSet:
        if isinstance(source, Plan | GuidelineSet):
            return source
        if isinstance(source, str) and (self._catalogue.has(source) or not isfile(source)):  # noqa: PTH113
            return self.named_plan(source)
        self._catalogue.allow_own_guidelines()
        if isinstance(source, Mapping):
            return inputs.as_guidelines(source)
        if isinstance(source, str | PathLike):
            return read_plan(Path(source)) if str(source).endswith(SUFFIX) else read_guideline_file(Path(source))
        raise InputError(f"Guidelines must be a set's name, a path or a dict, not {type(source).__name__}.")

    def _admit_prior(self, image: object, current: Sequence[StudyImage], override_gate: bool) -> StudyImage:
        try:
            (prior,) = admit([inputs.image_bytes(image)], self._gate, override_gate)
        except InputError as error:
            raise type(error)(f"prior_image: {error}") from None
        check_prior(current, prior.radiograph)
        return prior

    def _load_trained_models(self, context: ToolContext, loaded: LoadedTools) -> None:
        """Imported here, since torch takes seconds to load."""
        from magda.timeline.model.encoders import Encoders
        from magda.timeline.serving.opinion import Opinions
        from magda.timeline.serving.prognosis import Prognoses

        encoders = Encoders(context, loaded.by_spec)
        if source := self.settings.history_model:
            self._opinions = Opinions(
                source, encoders, [tool.info for tool in self.tools if not isinstance(tool, LungTool)]
            )
        if source := self.settings.mortality_model:
            self._prognoses = Prognoses(source, encoders)
