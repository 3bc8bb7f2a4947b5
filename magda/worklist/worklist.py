"""The worklist of one service: what the API and the listener need to read a study into it, and to show it again."""

from collections.abc import Sequence

from sqlalchemy import select

from magda.agents.method import Method
from magda.errors import InputError, NotAChestFilmError, UnavailableError
from magda.guidelines.plan import Plan
from magda.reporting.report import Report
from magda.service import Magda
from magda.study import Study
from magda.worklist import intake, listing, pictures, tables
from magda.worklist.alerts import open_channels
from magda.worklist.database import Database
from magda.worklist.drift import Ranker
from magda.worklist.entries import NotRead
from magda.worklist.prior import find_prior
from magda.worklist.reading import Reading, reading_of, refusal_of
from magda.worklist.upkeep import Upkeep

NO_PRIOR = "The worklist could not be searched for an earlier film."


class Worklist:
    def __init__(self, magda: Magda) -> None:
        settings = magda.settings
        assert settings.database
        self._magda = magda
        channels = open_channels(settings)
        self.database = Database(settings.database)
        self.upkeep = Upkeep(self.database, channels, settings.keep_days)
        self._ranker = Ranker(magda.tools, magda.references)

    def interpret(
        self, study: Study, plan: Plan, method: Method, *, heat_maps: bool = False, previews: bool = False
    ) -> Report:
        """As `Magda.interpret`, with the patient's earlier entry as the prior if there is no other."""
        study, notices = self._with_prior(study, method)
        report = self._magda.interpret(study, plan, method, heat_maps=heat_maps, previews=previews)
        return report.model_copy(update={"notices": [*report.notices, *notices]})

    def reading_of(self, report: Report, study: Study, method: Method) -> Reading:
        return reading_of(report, study, self._magda.digests(method), self._ranker.ranks(study.measured.views[0]))

    def add_report(self, report: Report, study: Study, method: Method) -> str:
        """Returns the entry's id, once it is on disk."""
        intake.add(self.database, reading := self.reading_of(report, study, method))
        return reading.study_id

    def add_refusal(self, files: Sequence[bytes], error: InputError) -> str:
        intake.add(self.database, reading := refusal_of(files, str(error), isinstance(error, NotAChestFilmError)))
        return reading.study_id

    def report(self, study_id: str, number: int | None, *, heat_maps: bool, previews: bool) -> Report | NotRead:
        """Of the reading with this number, or else of the one that the entry shows."""
        jpegs = {}
        with self.database.reading() as connection:
            reading = listing.reading_row(connection, study_id, number)
            if previews:
                columns = tables.previews.c
                query = select(*columns["view", "jpeg"]).where(columns.study_id == study_id)
                jpegs = {
                    row.view: row.jpeg for row in connection.execute(query.where(columns.reading == reading.number))
                }
        report = listing.report_in(reading)
        if heat_maps and isinstance(report, Report):
            report = pictures.with_heat_maps(report, reading, self._magda)
        return pictures.with_previews(report, jpegs)

    def _with_prior(self, study: Study, method: Method) -> tuple[Study, list[str]]:
        if study.measured.prior:
            return study, []
        try:
            prior = find_prior(self.database, study, self._magda.digests(method))
        except UnavailableError:  # The film may be urgent, so it is read all the same.
            return study, [NO_PRIOR]
        if prior and (compared := self._magda.with_prior(study, prior.view, method)):
            return compared, [f"The earlier image is this patient's film of {prior.taken}, from the worklist."]
        return study, []
