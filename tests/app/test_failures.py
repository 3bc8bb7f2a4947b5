import errno
import json

import pytest

from tests.support.disks import files_limited_to
from tests.support.http import post
from tests.support.scripted import ScriptedClip


def test_a_request_that_cannot_be_audited_is_not_served(serve, scripted, tmp_path):
    log = tmp_path / "audit.log"
    log.write_text("{}\n" * 300_000)
    client = serve(scripted(audit_log=log))
    with files_limited_to(log.stat().st_size + 20):
        refused = post(client)
        assert client.get("/health").status_code == 200
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "2")
    assert "audit log" in refused.json()["detail"]
    served = post(client)
    assert served.status_code == 200
    assert json.loads(log.read_text().removeprefix("{}\n" * 300_000))["request"] == served.headers["x-request-id"]


def test_the_audit_log_may_be_rotated_but_not_taken_away(serve, scripted, tmp_path):
    log = tmp_path / "logs" / "audit.log"
    log.parent.mkdir()
    client = serve(scripted(audit_log=log))
    post(client)
    log.rename(tmp_path / "rotated.log")
    assert post(client).status_code == 200
    assert len(log.read_text().splitlines()) == 1
    log.parent.rename(tmp_path / "elsewhere")
    assert [post(client).status_code, client.get("/guidelines").status_code] == [503, 503]


@pytest.mark.parametrize("step", ["measure", "answer", "heat_map"])
@pytest.mark.parametrize(
    ("error", "status"),
    [
        (MemoryError(), 503),
        (ExceptionGroup("", [MemoryError()]), 503),
        (OSError(errno.ENOMEM, "Cannot allocate memory"), 503),
        (RuntimeError("CUDA out of memory. Tried to allocate 20.00 MiB."), 503),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 8 bytes."), 503),
        (RuntimeError("Failed to allocate 4096 bytes of memory"), 503),
        (RuntimeError("something else"), 500),
    ],
)
def test_running_out_of_memory_is_worth_another_try(serve, scripted, monkeypatch, step, error, status):
    def fail(*_):
        raise error

    client = serve(scripted())
    monkeypatch.setattr(ScriptedClip, step, fail)
    response = post(client, heat_maps="true")
    assert (response.status_code, "memory" in response.json()["detail"]) == (status, status == 503)
