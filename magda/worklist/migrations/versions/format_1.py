"""The first tables."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def _study_id() -> Column[str]:
    return Column("study_id", Text, ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True)


def _number(name: str) -> Column[int]:
    return Column(name, Integer, primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "studies",
        Column("id", Text, primary_key=True),
        Column("priority", Integer, nullable=False),
        Column("turn", Double, nullable=False),
        Column("search", Text, nullable=False),
        Column("patient_id", Text, index=True),
        Column("patient_name", Text),
        Column("identity", Text, nullable=False),
        Column("uid", Text, index=True),
        Column("accession", Text),
        Column("taken", Text),
        Column("received_at", Double, nullable=False),
        Column("last_read_at", Double, nullable=False, index=True),
        Column("waiting_since", Double, nullable=False),
        Column("acknowledged_at", Double),
        Column("acknowledged_by", Text),
        Column("alert", Text, index=True),
        Column("reading", Integer, nullable=False),
        Column("attention", Text, nullable=False),
        Column("certainty", Text),
        Column("impression", Text, nullable=False),
        Column("verdicts", Text, nullable=False),
        Column("labels", Text, nullable=False),
        Column("reference", Text),
        Column("reference_films", Integer),
        Column("ranks", Text),
    )
    op.create_index("ix_studies_order", "studies", ["priority", "turn", "id"])
    op.create_table(
        "readings",
        _study_id(),
        _number("number"),
        Column("key", Text, nullable=False),
        Column("read_at", Double, nullable=False),
        Column("is_open", Boolean, nullable=False),
        Column("wakes", Boolean, nullable=False),
        Column("priority", Integer, nullable=False),
        Column("attention", Text, nullable=False),
        Column("certainty", Text),
        Column("impression", Text, nullable=False),
        Column("images", Text, nullable=False),
        Column("digests", Text, nullable=False),
        Column("report", LargeBinary, nullable=False),
        Column("measurements", LargeBinary),
    )
    op.create_table(
        "previews", _study_id(), _number("reading"), _number("view"), Column("jpeg", LargeBinary, nullable=False)
    )
    op.create_table(
        "opinions",
        _study_id(),
        _number("number"),
        Column("given_at", Double, nullable=False),
        Column("given_by", Text, nullable=False),
        Column("diseases", Text, nullable=False),
        Column("note", Text, nullable=False),
    )
    op.create_table(
        "acknowledgements",
        _study_id(),
        _number("reading"),
        Column("attention", Text, nullable=False),
        Column("waiting_since", Double, nullable=False),
        Column("given_at", Double, nullable=False),
        Column("given_by", Text, nullable=False),
    )
    op.create_table(
        "deliveries",
        _study_id(),
        Column("channel", Text, primary_key=True),
        Column("due", Double, nullable=False),
        Column("sent", Integer, nullable=False),
        Column("failed", Boolean, nullable=False),
    )
