"""The clinicians' opinions as a table, to review in a spreadsheet. It names patients."""

import json

from sqlalchemy import select

from magda.reporting.report import VERDICT_WORDS
from magda.tables import csv_line
from magda.worklist.database import Database
from magda.worklist.listing import moment
from magda.worklist.tables import opinions, studies
from magda.worklist.verdicts import INCIDENTAL

HEADER = ("id", "patient_id", "patient_name", "accession", "study_time", "given_at", "given_by")
HEADER_OF_OPINION = ("disease", "magda", "clinician", "note")
MAGDAS_WORDS = dict([*VERDICT_WORDS.items(), (INCIDENTAL, "likely, outside the guidelines")])
LABEL_WORDS = {True: "present", False: "absent", None: "withdrawn"}


def opinions_csv(database: Database) -> bytes:
    """A row for each disease of each opinion, the oldest first."""
    of_study = studies.c["id", "patient_id", "patient_name", "accession", "taken", "verdicts"]
    query = select(*of_study, opinions).join(opinions).order_by(opinions.c.given_at, opinions.c.number)
    with database.reading() as connection:
        rows = connection.execute(query).all()
    lines = [csv_line([*HEADER, *HEADER_OF_OPINION])]
    for row in rows:
        given_at, verdicts = moment(row.given_at).isoformat(timespec="seconds"), json.loads(row.verdicts)
        about = [row.id, row.patient_id, row.patient_name, row.accession, row.taken, given_at, row.given_by]
        judged: list[tuple[str, str, str]] = [
            (name, MAGDAS_WORDS.get(verdicts.get(name), ""), LABEL_WORDS[label])
            for name, label in json.loads(row.diseases).items()
        ]
        lines += [csv_line([*about, *cells, row.note]) for cells in judged or [("", "", "")]]
    return "".join(lines).encode("utf-8-sig")  # Without the mark, Excel misreads names with accents.
