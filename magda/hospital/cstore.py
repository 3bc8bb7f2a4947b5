"""Receiving and sending by DICOM C-STORE."""

import logging
import socket
import sqlite3
import ssl
from io import BytesIO
from typing import Any

from pydicom import dcmread, uid
from pynetdicom import AE, ALL_TRANSFER_SYNTAXES, AllStoragePresentationContexts, evt
from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]
from pynetdicom.transport import ThreadedAssociationServer

from magda import limits
from magda.errors import SetupError, UnavailableError
from magda.hospital.objects import content_digest, is_own, why_no_film
from magda.hospital.source import is_uid
from magda.hospital.spool import Spool
from magda.imaging.dicom import check_inflated_size
from magda.settings import Settings, is_loopback

SUCCESS, OUT_OF_RESOURCES, CANNOT_UNDERSTAND = 0x0000, 0xA700, 0xC000
STORED_WITH_WARNING = {0xB000, 0xB006, 0xB007}

logger = logging.getLogger(__name__)
# pynetdicom logs the data sets that pass through it.
logging.getLogger("pynetdicom").propagate = False


def start_receiver(settings: Settings, spool: Spool) -> ThreadedAssociationServer:
    senders = [
        (title.strip(), address) for title, _, address in (each.partition("@") for each in settings.dicom_senders)
    ]
    _check_exposure(settings, senders)

    def requested(event: evt.Event) -> None:
        caller = event.assoc.requestor
        title = caller.primitive.calling_ae_title.strip()  # type: ignore[union-attr]
        if not any(title == name and address in {"", caller.address} for name, address in senders):
            logger.warning("A sender at %s was rejected: it is not among MAGDA_DICOM_SENDERS.", caller.address)
            event.assoc.acse.send_reject(0x01, 0x01, 0x03)  # permanently, by the user: calling title not recognised
            event.assoc.kill()

    def stored(event: evt.Event) -> int:
        return _store(event.encoded_dataset(), spool)

    entity = AE(settings.ae_title)
    entity.maximum_pdu_size = limits.MB
    entity.add_supported_context(Verification)
    for context in AllStoragePresentationContexts:
        entity.add_supported_context(str(context.abstract_syntax), ALL_TRANSFER_SYNTAXES)
    tls = None
    if settings.tls_certificate:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(settings.tls_certificate, settings.tls_key)
    handlers: list[Any] = [
        (evt.EVT_CONN_OPEN, _without_delay),
        (evt.EVT_REQUESTED, requested),
        (evt.EVT_C_STORE, stored),
    ]
    server = entity.start_server(
        (settings.host, settings.dicom_port), block=False, ssl_context=tls, evt_handlers=handlers
    )
    assert server
    return server


def _store(data: bytes, spool: Spool) -> int:
    """The status for the sender. Whatever is not kept leaves a line in the log."""
    if len(data) > limits.REQUEST_BYTES:
        return _refuse(OUT_OF_RESOURCES, f"it is past the limit of {limits.REQUEST_BYTES // limits.MB} MB")
    try:
        check_inflated_size(data)
        tags = dcmread(BytesIO(data), stop_before_pixels=True)
        study, instance = str(tags.StudyInstanceUID), str(tags.SOPInstanceUID)
        own, no_film = is_own(tags), why_no_film(tags)
    except Exception:  # pydicom fails in many ways on what is not DICOM.
        return _refuse(CANNOT_UNDERSTAND, "its tags cannot be read")
    if not (is_uid(study) and is_uid(instance)):
        return _refuse(CANNOT_UNDERSTAND, "its study or instance UID is malformed")
    # What is no film is acknowledged too, or else a PACS that forwards everything would try it for ever.
    try:
        if own:
            logger.info("One of magda's own results came back, and is not read.")
        elif no_film:
            if spool.skip(study, no_film):
                logger.info("An object was skipped; `magda spool` shows its study. %s", no_film)
        elif not spool.receive(study, instance, data, content_digest(data)):
            logger.info("An image was sent again unchanged, and gets no second report.")
    except OSError, sqlite3.Error:
        return _refuse(OUT_OF_RESOURCES, "the spool cannot be written")
    return SUCCESS


def _refuse(status: int, reason: str) -> int:
    logger.warning("An object was refused, and its sender told: %s.", reason)
    return status


def _check_exposure(settings: Settings, senders: list[tuple[str, str]]) -> None:
    if not senders:
        raise SetupError("No sender is allowed. Set MAGDA_DICOM_SENDERS to their AE titles, as TITLE or TITLE@ADDRESS.")
    if is_loopback(settings.host):
        return
    if not all(address for _, address in senders):
        raise SetupError("An AE title is no secret. Beyond this machine, give each sender as TITLE@ADDRESS.")
    if not (settings.tls_certificate or settings.behind_proxy):
        raise SetupError("Listening beyond this machine needs TLS, or MAGDA_BEHIND_PROXY=true if a tunnel provides it.")


def _without_delay(event: evt.Event) -> None:
    """DICOM's short messages would each wait 40 ms for an acknowledgement."""
    event.assoc.dul.socket.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # type: ignore[union-attr]


def send(settings: Settings, data: bytes) -> None:
    title, _, address = str(settings.pacs).rpartition("@")
    host, _, port = address.rpartition(":")
    dataset, entity = dcmread(BytesIO(data)), AE(settings.ae_title)
    entity.connection_timeout = 10
    entity.add_requested_context(dataset.SOPClassUID, [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
    tls = (ssl.create_default_context(cafile=settings.pacs_ca), host) if settings.pacs_ca else None
    try:
        association = entity.associate(
            host, int(port), ae_title=title, tls_args=tls, evt_handlers=[(evt.EVT_CONN_OPEN, _without_delay)]
        )
        try:
            # A timeout or an abort gives an empty data set.
            status = association.send_c_store(dataset).get("Status")
        finally:
            association.release()
    except OSError, RuntimeError, ValueError:
        raise UnavailableError("The PACS is not answering, or does not accept magda or this kind of result.") from None
    if status != SUCCESS and status not in STORED_WITH_WARNING:
        raise UnavailableError("The PACS broke off." if status is None else f"The PACS answered 0x{status:04X}.")
