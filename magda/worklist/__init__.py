"""Stored studies, the clinicians' opinions of them, alerts and the audit. All of it is off without a database."""

from typing import TYPE_CHECKING

from magda.errors import SetupError

if TYPE_CHECKING:
    from magda.service import Magda
    from magda.worklist.worklist import Worklist


def open_worklist(magda: Magda) -> Worklist | None:
    """None where the site has no database, which then imports none of its libraries either."""
    if not magda.settings.database:
        if magda.settings.alerts:
            raise SetupError("Alerts need the worklist. Give --database, or set MAGDA_DATABASE.")
        return None
    from magda.worklist.worklist import Worklist

    return Worklist(magda)
