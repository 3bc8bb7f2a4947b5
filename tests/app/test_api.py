import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from hypothesis import given, settings

from magda.app.routes import EXAMPLE
from magda.errors import BusyError
from magda.reporting.report import Report
from tests.support.films import RG1, chest, dicom
from tests.support.http import KEY, post
from tests.support.processes import free_port, wait_until
from tests.support.scripted import ScriptedLLM, scripted_server, sensible

OWN = {"guidelines_file": ("own.yaml", b"name: Silicosis\nfindings: [small nodules]")}


def test_a_real_film_is_diagnosed_as_the_library_would(serve, compact):
    response = post(serve(compact), RG1.read_bytes(), guidelines="nih")
    assert Report.model_validate_json(response.content) == compact.diagnose(RG1, "nih")
    assert len(response.json()["diagnoses"]) == 14


def test_a_callers_own_guidelines_win_over_the_drop_down(serve, scripted):
    report = post(serve(scripted({"small nodules": 0.9})), files=OWN, guidelines="nih").json()
    assert [(each["name"], each["verdict"]) for each in report["diagnoses"]] == [("Silicosis", "present")]


def test_the_empty_fields_that_swagger_sends_count_as_left_out(serve, scripted):
    assert post(serve(scripted()), guidelines_file="", method="", override_gate="").status_code == 200


@pytest.mark.parametrize(
    ("request_parts", "status", "cause"),
    [
        ({"images": [b"%PDF-1.4"]}, 422, "not a PNG"),
        ({"images": [b""]}, 422, "empty"),
        ({"images": [chest(), chest()[:2000]]}, 422, "Image 2: .*cut off"),
        ({"images": [dicom(Modality="MR")]}, 422, "modality is MR"),
        ({"images": [chest()] * 9}, 413, "limit is 8"),
        ({"images": [b"x"] * 100}, 413, "at most 8"),
        ({"guidelines": "README.md"}, 422, "Choose from: chexpert"),
        ({"guideline": "nih"}, 422, "no field 'guideline'"),
        ({"method": "magic"}, 422, "compiled, live"),
        ({"override_gate": "perhaps"}, 422, "true or false"),
        ({"files": {"guidelines_file": ("g.yaml", b"diseases: [")}}, 422, "Line"),
        ({"files": {"guidelines_file": ("g.txt", b"x" * 300_000)}}, 413, "256 KB"),
        ({"headers": {"Content-Length": str(129 * 2**20)}}, 413, "128 MB"),
        ({"headers": {"Content-Type": "application/json"}}, 400, "multipart"),
        ({"headers": {"Host": "rebound.example"}}, 403, "localhost"),
        ({"headers": {"Origin": "https://elsewhere.example"}}, 403, "MAGDA_CORS_ORIGINS"),
    ],
)
def test_bad_input_gets_a_problem_that_names_the_cause(serve, scripted, request_parts, status, cause):
    client, parts = serve(scripted()), dict(request_parts)
    response = post(client, *parts.pop("images", []), **parts)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert re.search(cause, response.json()["detail"])
    assert post(client).status_code == 200


@pytest.mark.parametrize("body", [b"junk", b"--b\r\nContent-Type: x\r\n\r\ndata\r\n--b--", b"--b\r\nContent-Disp"])
def test_a_malformed_form_is_a_4xx(serve, scripted, body):
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert serve(scripted()).post("/diagnose", content=body, headers=headers).status_code in {400, 422}


def test_an_image_is_previewed_with_whose_it_is(serve, scripted):
    client = serve(scripted())
    shown = client.post("/preview", files={"image": dicom(PatientID="P1")}).json()
    assert (shown["patient"]["id"], shown["width"]) == ("P1", 320)
    assert shown["preview"].startswith("data:image/jpeg")
    assert client.post("/preview", files={"image": b"junk"}).status_code == 422


def test_several_histories_are_read_as_one_unless_they_disagree(serve, scripted):
    client = serve(scripted())
    first = {"patient_id": "P1", "study_time": "2025-03-14T12:00"}
    events = [{"kind": "report", "time": "2025-01-02", "text": "Left effusion."}]

    def send(**second):
        return post(client, history=[json.dumps(each | {"events": events}) for each in (first, second)]).json()

    assert send()["history"]["events_used"] == 2
    assert "different patients" in send(patient_id="P2")["detail"]
    assert "study_time" in send(study_time="2025-03-15T12:00")["detail"]


def test_a_crash_is_a_problem_whose_message_is_not_logged(serve, scripted, capsys, caplog):
    magda, name = scripted(), "Doe"
    client = serve(magda)
    magda.tools[0].measure = lambda _: int(name)
    response = post(client)
    assert (response.status_code, response.headers["content-type"]) == (500, "application/problem+json")
    assert "Doe" not in response.text + capsys.readouterr().err + caplog.text


def test_uploads_never_touch_the_disk(serve, scripted, monkeypatch):
    monkeypatch.setattr("tempfile.SpooledTemporaryFile.rollover", lambda _: pytest.fail("written to disk"))
    assert post(serve(scripted()), RG1.read_bytes()).status_code == 200


def test_swagger_ui_comes_from_magda_itself(serve, scripted):
    client = serve(scripted())
    links = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert links
    assert all(link.startswith("/") and client.get(link).is_success for link in links)
    operation = client.get("/openapi.json").json()["paths"]["/diagnose"]["post"]
    fields = operation["requestBody"]["content"]["multipart/form-data"]["schema"]["properties"]
    assert fields["guidelines"]["enum"] == [each["name"] for each in client.get("/guidelines").json()]
    example = operation["responses"]["200"]["content"]["application/json"]["example"]
    whole = json.loads(EXAMPLE.read_bytes())  # The schema leaves its nulls out.
    assert example["impression"] == whole["impression"]
    assert Report.model_validate(whole).model_dump(mode="json") == whole


@contextmanager
def stalled_llm():
    release = threading.Event()
    try:
        yield ScriptedLLM(lambda *question: release.wait() and sensible(*question)), release
    finally:
        release.set()


def test_waiting_for_the_llm_stalls_no_other_request(serve, scripted):
    with (
        stalled_llm() as (llm, release),
        serve(scripted(llm=llm, queue=4, workers=1)) as client,
        ThreadPoolExecutor() as pool,
    ):
        waiting = [pool.submit(post, client, files=OWN), pool.submit(post, client, method="live")]
        try:
            wait_until(lambda: {len(question.slots) for question in llm.questions} == {2, 3})
            assert post(client).status_code == 200
            turned_away = post(client, method="live")
            assert (turned_away.status_code, turned_away.headers["retry-after"]) == (503, "2")
        finally:
            release.set()
        assert [each.result().status_code for each in waiting] == [200, 200]


def test_a_long_compilation_goes_on_after_the_request_gives_up(serve, scripted):
    with stalled_llm() as (llm, release), serve(scripted(llm=llm, compile_wait_seconds=0)) as client:
        detail = post(client, files=OWN).json()["detail"]
        release.set()
        assert "still being compiled" in detail
        assert wait_until(lambda: post(client, files=OWN).is_success)
    assert len(llm.questions) == 2


def test_a_cancelled_compilation_asks_the_llm_no_more(serve, scripted, monkeypatch):
    with stalled_llm() as (llm, release):
        magda, outcomes = scripted(llm=llm), []
        compile_plan = magda.plan

        def watched(*arguments):
            try:
                outcomes.append(compile_plan(*arguments))
            except BusyError as error:
                outcomes.append(error)

        with serve(magda) as client:
            monkeypatch.setattr(magda, "plan", watched)
            job = client.post("/plans", files=OWN).json()
            assert client.delete(f"/plans/{job['id']}").status_code == 204
            release.set()
            assert "cancelled" in str(wait_until(lambda: outcomes))
    assert len(llm.questions) == 1


def test_ready_follows_the_llm_server(serve, scripted):
    port = free_port()
    client = serve(scripted(method="live", llm_url=f"http://127.0.0.1:{port}", llm_attempts=1))
    assert (client.get("/health").status_code, client.get("/ready").status_code) == (200, 503)
    with scripted_server(port=port):
        assert client.get("/ready").status_code == 200


def test_schemathesis_finds_no_server_error(serve, scripted):
    import schemathesis

    schema = schemathesis.openapi.from_asgi("/openapi.json", serve(scripted(api_keys=KEY)).app)
    statuses = set()
    for operation in (result.ok() for result in schema.get_all_operations()):
        for mode in schemathesis.GenerationMode:
            if mode.is_positive or operation.body:

                @settings(max_examples=40)
                @given(operation.as_strategy(generation_mode=mode))
                def call(case):
                    statuses.add(case.call(headers={"X-API-Key": KEY}).status_code)

                call()
    assert {200, 422} <= statuses
    assert max(statuses) < 500


def test_adding_a_disease_heeds_the_sites_rule_and_the_limit(scripted, serve):
    def status(magda, description):
        fields = {"name": (None, "Silicosis"), "description": (None, description)}
        return serve(magda).post("/guidelines/add", files=fields).status_code

    assert status(scripted(), "Small nodules.") == 200
    assert status(scripted(installed_plans_only=True), "Small nodules.") == 403
    assert status(scripted(), "a" * 300_000) == 413
