import socket

import psutil
import pytest

from magda.errors import SetupError
from magda.hospital.trial_pacs import check_free, orthanc_command
from tests.support.pacs import Orthanc

pytestmark = pytest.mark.orthanc


def test_the_trial_orthanc_listens_on_loopback_alone(tmp_path):
    orthanc = Orthanc(tmp_path)
    with orthanc.running() as process:
        sockets = psutil.Process(process.pid).net_connections()
    listening = {tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN}
    assert listening == {("127.0.0.1", orthanc.dicom_port), ("127.0.0.1", orthanc.http_port)}


def test_it_does_not_start_where_it_cannot_be_kept_there(tmp_path):
    with pytest.raises(SetupError, match="cannot be kept off the network"):
        orthanc_command(tmp_path / "two words", 1, 2)


def test_a_port_that_is_taken_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(SetupError, match="needs port"):
        check_free(other.getsockname()[1])
