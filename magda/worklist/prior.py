"""A patient's earlier entry as the prior film. Only its measurements are used, and none of magda's words."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import bindparam, select

from magda.history.times import Moment, read_moment
from magda.reporting.identity import study_of
from magda.study import Study
from magda.tools.measured import MeasuredView
from magda.worklist.database import Database
from magda.worklist.measurements import unpack, were_made_with
from magda.worklist.patients import can_be_searched_for, is_same_patient
from magda.worklist.reading import identity_in
from magda.worklist.tables import readings, studies

# An id that many share, such as that of all unidentified patients, must not slow each reading down.
CANDIDATES = 100
_CANDIDATES = (
    select(*studies.c["id", "uid", "taken", "identity"], *readings.c["number", "digests"])
    .join(readings)
    .where(studies.c.patient_id == bindparam("patient"), studies.c.taken.is_not(None))
    .where(readings.c.measurements.is_not(None))
    .order_by(studies.c.taken.desc(), readings.c.number)
    .limit(CANDIDATES)
)


class Prior(NamedTuple):
    taken: Moment
    view: MeasuredView


def find_prior(database: Database, study: Study, digests: Mapping[str, str]) -> Prior | None:
    """The latest film that lies over an hour before the study, and that these very models measured."""
    identity, current = identity_in(study.films), study_of(study.films)
    if not (can_be_searched_for(identity) and current and current.time):
        return None
    now = read_moment(current.time, "StudyDate")
    with database.reading() as connection:
        for row in connection.execute(_CANDIDATES, {"patient": identity["PatientID"]}).all():
            taken = read_moment(row.taken, "StudyDate")
            if row.uid == current.uid or not taken.is_before(now):
                continue
            if is_same_patient(json.loads(row.identity), identity) and were_made_with(json.loads(row.digests), digests):
                chosen = (readings.c.study_id == row.id) & (readings.c.number == row.number)
                if data := connection.execute(select(readings.c.measurements).where(chosen)).scalar():
                    return Prior(taken, unpack(data)[0])
    return None
