"""A real Orthanc, and a real `magda listen`."""

import os
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

import httpx
from pydicom import dcmread

from magda.hospital.trial_pacs import orthanc_command
from tests.support.processes import MAGDA, answers, free_port, running

# Otherwise each of dcmtk's short messages waits 40 ms.
NO_DELAY = {"TCP_NODELAY": "1"}


@dataclass
class Orthanc:
    folder: Path
    dicom_port: int = field(default_factory=free_port)
    http_port: int = field(default_factory=free_port)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.http_port}"

    @contextmanager
    def running(self, forward_to_port=None):
        command = orthanc_command(self.folder, self.dicom_port, self.http_port, forward_to_port)
        with running(command, lambda: answers(f"{self.url}/system"), NO_DELAY, stderr=subprocess.DEVNULL) as process:
            yield process
            process.kill()  # It takes seconds to stop in good order.

    def upload(self, data):
        """There is no TLS to verify, and loading the certificates takes longer than the upload."""
        httpx.post(f"{self.url}/instances", content=data, verify=False).raise_for_status()

    def results(self, **query):
        """What magda has sent, without the pixels."""
        with httpx.Client(base_url=self.url, verify=False) as client:
            found = client.post(
                "/tools/find", json={"Level": "Instance", "Query": {"Manufacturer": "magda", **query}}
            ).json()
            return [
                dcmread(BytesIO(client.get(f"/instances/{each}/file").content), stop_before_pixels=True)
                for each in found
            ]


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def listening(port, spool, *arguments, settle_seconds=1):
    command = [
        *MAGDA,
        "listen",
        "--port",
        port,
        "--spool",
        spool,
        "--encoder",
        "compact",
        "--guidelines",
        "nih",
        *arguments,
    ]
    with running(
        command, lambda: accepts(port), {"MAGDA_SETTLE_SECONDS": str(settle_seconds)}, stderr=subprocess.DEVNULL
    ) as process:
        yield process


def storescu(port, *files, title="CR1", options=()):
    command = ["/usr/bin/storescu", "--required", *options, "-aet", title, "127.0.0.1", str(port), *map(str, files)]
    return subprocess.run(command, capture_output=True, env=os.environ | NO_DELAY).returncode == 0
