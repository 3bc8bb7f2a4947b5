"""The tables as they are today. A change needs a script in `migrations/versions/`. Times are Unix seconds."""

from sqlalchemy import (
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)


class AnyText(TypeDecorator[str]):
    """For text from outside. PostgreSQL refuses a NUL, and neither database takes half a surrogate pair."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", " ").encode(errors="replace").decode()


def _study_id() -> Column[str]:
    return Column("study_id", Text, ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True)


metadata = MetaData()

# One row for each entry of the worklist. It holds no picture or report, so that the audit can read all rows at once.
studies = Table(
    "studies",
    metadata,
    Column("id", Text, primary_key=True),
    # The worklist's order
    Column("priority", Integer, nullable=False),
    Column("turn", Double, nullable=False),
    Column("search", AnyText, nullable=False),
    Column("patient_id", AnyText, index=True),
    Column("patient_name", AnyText),
    Column("identity", Text, nullable=False),  # JSON: all that the DICOM states of the patient
    Column("uid", AnyText, index=True),
    Column("accession", AnyText),
    Column("taken", Text),
    Column("received_at", Double, nullable=False),
    Column("last_read_at", Double, nullable=False, index=True),
    Column("waiting_since", Double, nullable=False),
    Column("acknowledged_at", Double),
    Column("acknowledged_by", AnyText),
    Column("alert", Text, index=True),  # what the channels are being told, until it is acknowledged
    # Of the reading that the entry shows
    Column("reading", Integer, nullable=False),
    Column("attention", Text, nullable=False),
    Column("certainty", Text),
    Column("impression", AnyText, nullable=False),
    # JSON objects by disease: magda's verdicts over all readings, and the clinicians' latest opinions
    Column("verdicts", Text, nullable=False),
    Column("labels", Text, nullable=False),
    # Where its first film lies among the reference's
    Column("reference", Text),
    Column("reference_films", Integer),
    Column("ranks", Text),
    Index("ix_studies_order", "priority", "turn", "id"),
)

# A study is read again when it gains an image, or under other guidelines. No reading replaces another.
readings = Table(
    "readings",
    metadata,
    _study_id(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("key", Text, nullable=False),
    Column("read_at", Double, nullable=False),
    Column("is_open", Boolean, nullable=False),
    Column("wakes", Boolean, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("attention", Text, nullable=False),
    Column("certainty", Text),
    Column("impression", AnyText, nullable=False),
    Column("images", Text, nullable=False),  # JSON: a digest of each
    Column("digests", Text, nullable=False),  # JSON: of the models that made `measurements`
    Column("report", LargeBinary, nullable=False),  # JSON, compressed with zlib
    Column("measurements", LargeBinary),
)

previews = Table(
    "previews",
    metadata,
    _study_id(),
    Column("reading", Integer, primary_key=True, autoincrement=False),
    Column("view", Integer, primary_key=True, autoincrement=False),
    Column("jpeg", LargeBinary, nullable=False),
)

opinions = Table(
    "opinions",
    metadata,
    _study_id(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("given_at", Double, nullable=False),
    Column("given_by", AnyText, nullable=False),
    Column("diseases", Text, nullable=False),  # JSON
    Column("note", AnyText, nullable=False),
)

acknowledgements = Table(
    "acknowledgements",
    metadata,
    _study_id(),
    Column("reading", Integer, primary_key=True, autoincrement=False),
    Column("attention", Text, nullable=False),
    Column("waiting_since", Double, nullable=False),
    Column("given_at", Double, nullable=False),
    Column("given_by", AnyText, nullable=False),
)

# When each channel is next to be told of a study's alert. With no row, that is at once.
deliveries = Table(
    "deliveries",
    metadata,
    _study_id(),
    Column("channel", Text, primary_key=True),  # a digest, since its URL is a secret
    Column("due", Double, nullable=False),
    Column("sent", Integer, nullable=False),
    Column("failed", Boolean, nullable=False),
)
