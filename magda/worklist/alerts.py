"""Tell the site's channels of each study that may wake someone, and again until it is acknowledged.

What is due is in the database, so it outlives a restart, and replicas share the work. A process that dies while it
sends leaves the alert due again: it may come twice, but is never lost.
"""

import logging
import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from magda.errors import SetupError
from magda.settings import Settings, is_loopback
from magda.storage import digest
from magda.worklist.database import Database
from magda.worklist.tables import deliveries, studies
from magda.worklist.triage import Attention

logger = logging.getLogger(__name__)
# Apprise logs URLs and what servers answer, and both can hold a channel's secret.
logging.getLogger("apprise").propagate = False

STUDIES_A_MESSAGE = 10
SENDING_SECONDS = 60  # For so long, no other process sends what one has claimed.
RETRY_SECONDS = 10
LINES = {Attention.URGENT: "An urgent chest X-ray is waiting", Attention.NOT_READ: "A chest X-ray could not be read"}
NO_DEVICE = "Decision support for research, not a medical device."


class Channel:
    def __init__(self, number: int, url: str, settings: Settings) -> None:
        from apprise import Apprise, AppriseAsset

        self._number, self._key = number, digest(url)[:16]
        self._link, self._repeat_seconds = _link(settings), 60 * settings.alert_minutes
        self._outage_told_at: float | None = None
        # With no pictures of its own, no message makes a reader's program fetch one from elsewhere.
        asset = AppriseAsset(app_id="magda", app_desc="magda", image_url_mask="", image_url_logo="", async_mode=False)
        self._apprise = Apprise(asset=asset)
        if not self._apprise.add([url]):
            raise SetupError(
                f"Apprise does not understand channel {number} of MAGDA_ALERTS. "
                "Give URLs such as mailtos://USER:PASSWORD@HOST?to=ADDRESS or jsons://HOST/PATH, between spaces."
            )

    def send_due(self, database: Database) -> int:
        """Sends one message. Returns how many studies it told of, which is 0 if the channel did not take it."""
        claimed = self._claim(database)
        if not claimed:
            return 0
        is_urgent = any(row.alert == Attention.URGENT for row in claimed)
        lines = [
            f"{LINES[row.alert]}{' (reminder)' if row.sent else ''}: {self._link}?study={row.id}" for row in claimed
        ]
        was_taken = self._send("magda: URGENT" if is_urgent else "magda: not read", lines)
        changes: dict[str, Any] = {"due": time.time() + RETRY_SECONDS, "failed": True}
        if was_taken:
            changes = {"due": time.time() + self._repeat_seconds, "failed": False, "sent": deliveries.c.sent + 1}
        with database.writing(self._key) as connection:
            ours = (deliveries.c.channel == self._key) & deliveries.c.study_id.in_([row.id for row in claimed])
            connection.execute(update(deliveries).where(ours).values(changes))
        return len(claimed) if was_taken else 0

    def tell_of_outage(self) -> None:
        """Silence would be taken to mean that nothing is urgent. It is repeated as often as an alert."""
        if self._outage_told_at is None or time.monotonic() - self._outage_told_at > self._repeat_seconds:
            lines = ["The worklist's database cannot be used, so urgent studies may be waiting unseen. Check the PACS."]
            if self._send("magda: the worklist is down", lines):
                self._outage_told_at = time.monotonic()

    def send_test(self) -> bool:
        return self._send("magda: a test", [f"No study is waiting. Alerts will link to {self._link}"])

    def _claim(self, database: Database) -> Sequence[Row[Any, Any, Any]]:
        with database.reading() as connection:
            if not self._due(connection):
                return []
        with database.writing(self._key) as connection:
            due, until = self._due(connection), time.time() + SENDING_SECONDS
            for row in due:
                if row.sent is None:
                    first = {"study_id": row.id, "channel": self._key, "due": until, "sent": 0, "failed": False}
                    connection.execute(insert(deliveries), first)
                else:
                    ours = (deliveries.c.channel == self._key) & (deliveries.c.study_id == row.id)
                    connection.execute(update(deliveries).where(ours).values(due=until))
            return due

    def _due(self, connection: Connection) -> Sequence[Row[Any, Any, Any]]:
        """News comes before reminders."""
        query = (
            select(studies.c.id, studies.c.alert, deliveries.c.sent)
            .outerjoin(deliveries, (deliveries.c.study_id == studies.c.id) & (deliveries.c.channel == self._key))
            .where(studies.c.alert.in_(LINES), deliveries.c.due.is_(None) | (deliveries.c.due <= time.time()))
            .order_by(deliveries.c.sent.nulls_first(), studies.c.priority, studies.c.turn)
            .limit(STUDIES_A_MESSAGE)
            .with_for_update(of=studies)  # So that none is acknowledged or erased halfway through a claim.
        )
        return connection.execute(query).all()

    def _send(self, title: str, lines: list[str]) -> bool:
        from apprise import NotifyFormat, NotifyType

        body = "\n".join([*lines, NO_DEVICE])
        was_taken = self._apprise.notify(body, title, notify_type=NotifyType.WARNING, body_format=NotifyFormat.TEXT)
        if not was_taken:
            logger.warning("Channel %d of MAGDA_ALERTS did not take a message.", self._number)
        return bool(was_taken)


def open_channels(settings: Settings) -> list[Channel]:
    return [Channel(number, url.get_secret_value(), settings) for number, url in enumerate(settings.alerts, 1)]


def _link(settings: Settings) -> str:
    if settings.public_url:
        return settings.public_url.rstrip("/") + "/"
    if settings.behind_proxy or not is_loopback(settings.host):
        raise SetupError("An alert links to the worklist. Set MAGDA_PUBLIC_URL to where clinicians open it.")
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    return f"{'https' if settings.tls_certificate else 'http'}://{host}:{settings.port}/"
