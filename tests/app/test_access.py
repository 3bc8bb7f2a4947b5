import json
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from magda.app.access import check_exposure
from magda.errors import SetupError
from magda.settings import load_settings
from tests.support.films import dicom
from tests.support.http import KEY, post
from tests.support.processes import serving, wait_until
from tests.support.scripted import scripted_server, sensible_completion


def test_keys_guard_everything_but_health_and_docs(serve, scripted):
    client = serve(scripted(api_keys=f"ward:{KEY}"))
    assert [client.get(path).status_code for path in ("/health", "/ready", "/docs", "/guidelines", "/metrics")] == [
        200
    ] * 3 + [401] * 2
    for headers, status in [
        ({}, 401),
        ({"X-API-Key": "ward"}, 401),
        ({"X-API-Key": KEY}, 200),
        ({"Authorization": f"Bearer {KEY}"}, 200),
    ]:
        assert post(client, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"host": "0.0.0.0"}, "API keys"),
        ({"host": "0.0.0.0", "api_keys": KEY}, "TLS"),
        ({"behind_proxy": True}, "API keys"),
        ({"api_keys": "ward:short"}, "16 characters"),
    ],
)
def test_unsafe_exposure_is_refused(chosen, cause):
    with pytest.raises(SetupError, match=cause):
        check_exposure(load_settings(**chosen))


def test_only_listed_viewers_pass_cors(serve, scripted):
    client = serve(scripted(cors_origins="https://viewer.example, https://second.example"))
    allowed = post(client, headers={"Origin": "https://second.example"})
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, "https://second.example")
    preflight = client.options(
        "/diagnose", headers={"Origin": "https://other.example", "Access-Control-Request-Method": "POST"}
    )
    assert "access-control-allow-origin" not in preflight.headers


def test_the_audit_log_says_who_and_when_and_nothing_of_the_patient(serve, scripted, tmp_path):
    client = serve(scripted(api_keys=f"ward:{KEY}", audit_log=tmp_path / "audit.log"))
    response = post(client, dicom(PatientName="Doe^Jane"), headers={"X-API-Key": KEY})
    client.get("/Doe?name=Doe")
    log = (tmp_path / "audit.log").read_text()
    entry = json.loads(log.splitlines()[0])
    assert (entry["caller"], entry["route"], entry["request"]) == (
        "ward",
        "/diagnose",
        response.headers["x-request-id"],
    )
    assert "Doe" not in log
    assert KEY not in log
    assert (
        'magda_requests_total{route="/diagnose",status="200"}'
        in client.get("/metrics", headers={"X-API-Key": KEY}).text
    )


def test_tls_and_graceful_shutdown(tmp_path, compact):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    openssl = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*openssl, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    release = threading.Event()
    with (
        scripted_server(lambda body: release.wait(60) and sensible_completion(body)) as llm,
        ThreadPoolExecutor() as pool,
    ):
        env = {"MAGDA_TLS_KEY": str(key), "MAGDA_TLS_CERTIFICATE": str(certificate), "MAGDA_LLM_URL": llm.url}
        with serving("--encoder", "compact", scheme="https", env=env) as service:
            client = httpx.Client(base_url=service.url, verify=False, timeout=60)
            under_way = pool.submit(post, client, method="live")
            wait_until(lambda: llm.requests)
            service.send_signal(signal.SIGTERM)
            release.set()
            assert under_way.result().status_code == 200
            client.close()
