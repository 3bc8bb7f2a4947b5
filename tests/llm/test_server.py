import threading
import time

import pytest

from magda.errors import UnavailableError
from magda.llm import Question
from tests.support.films import chest
from tests.support.processes import free_port
from tests.support.scripted import completion, scripted_server, sensible_completion

FAULTS = {
    "cut off": lambda _: completion('{"weighing": "x", "present": "no"} Therefore, my answer is: no', "length"),
    "empty": lambda _: completion(""),
    "null": lambda _: completion(None),
    "whitespace": lambda _: completion(" \n" * 500),
    "malformed": lambda _: completion('{"present": "no'),
    "off the schema": lambda _: completion('{"weighing": "x", "present": false}'),
    "not JSON": lambda _: (200, "<html>"),
    "no choices": lambda _: (200, '{"choices": []}'),
    "slow": lambda body: time.sleep(0.6) or sensible_completion(body),
    "400": lambda _: (400, '{"error": {"message": "maximum context length"}}'),
    "401": lambda _: (401, '{"error": "Unauthorized"}'),
    "429": lambda _: (429, ""),
    "500": lambda _: (500, ""),
    "503": lambda _: (503, ""),
}


@pytest.mark.parametrize("method", ["live", "paper"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_answer_is_undetermined_and_not_remembered(scripted, method, fault):
    with scripted_server(FAULTS[fault]) as server:
        magda = scripted(llm_url=server.url, llm_attempts=1, llm_timeout_seconds=0.3 if fault == "slow" else 30)
        report = magda.diagnose(chest(), "nih", method)
        assert ({each.verdict for each in report.diagnoses}, report.no_finding) == ({"undetermined"}, None)
        assert len(server.requests) <= 3 * 14
        if fault != "slow":
            server.respond = sensible_completion
            assert magda.diagnose(chest(), "nih", method).no_finding is True


@pytest.mark.parametrize(("method", "stage"), [("live", "Keep "), ("paper", "Positive diagnoses")])
def test_a_failed_refinement_is_undetermined(scripted, method, stage):
    def respond(body):
        return completion("") if stage in body["messages"][-1]["content"] else sensible_completion(body)

    with scripted_server(respond) as server:
        report = scripted(default=0.9, llm_url=server.url).diagnose(chest(), "nih", method)
    assert {each.verdict for each in report.diagnoses if each.urgency != "urgent"} == {"undetermined"}


@pytest.mark.parametrize("fault", ["cut off", "malformed", "500"])
def test_a_guideline_that_cannot_be_compiled_gives_no_report(scripted, tmp_path, fault):
    (tmp_path / "own.yaml").write_text("name: A\nfindings: [haze]")
    with scripted_server(FAULTS[fault]) as server, pytest.raises(UnavailableError, match="could not be compiled"):
        scripted(llm_url=server.url, llm_attempts=1).diagnose(chest(), tmp_path / "own.yaml")


def test_an_absent_server_is_undetermined(scripted):
    report = scripted(llm_url=f"http://127.0.0.1:{free_port()}", llm_attempts=1).diagnose(chest(), method="live")
    assert {each.verdict for each in report.diagnoses} == {"undetermined"}


def test_a_passing_error_is_retried(scripted):
    replies = iter([(503, ""), (429, ""), completion("Hello")])
    with scripted_server(lambda _: next(replies)) as server:
        assert scripted(llm_url=server.url).llm.ask([Question(("Hi",))])[0].text == "Hello"


def test_conversations_run_at_once_and_obey_mixtrals_template(scripted):
    together = threading.Barrier(14, timeout=30)

    def respond(body):
        if "weighing" in str(body.get("response_format")):
            together.wait()
        return sensible_completion(body)

    with scripted_server(respond) as server:
        magda = scripted(default=0.9, llm_url=server.url, llm_api_key="secret")
        assert {each.verdict for each in magda.diagnose(chest(), "nih", "live").diagnoses} == {"present"}
        magda.diagnose(chest(), "nih", "paper")
    for path, authorization, body in server.requests:
        assert (path, authorization, body["model"]) == ("/v1/chat/completions", "Bearer secret", "served-model")
        roles = [message["role"] for message in body["messages"]]
        assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]
    assert server.requests[0][2]["response_format"]["json_schema"]["schema"]["properties"]["present"]["enum"] == [
        "yes",
        "no",
    ]


@pytest.mark.parametrize("model", [None, "served-model"])
def test_a_server_that_is_down_is_not_blamed_on_the_key(scripted, tmp_path, model):
    (tmp_path / "own.yaml").write_text("name: A\nfindings: [haze]")
    magda = scripted(llm_url=f"http://127.0.0.1:{free_port()}", llm_attempts=1, llm_model=model)
    with pytest.raises(UnavailableError, match="Check MAGDA_LLM_URL, and that the server is running") as raised:
        magda.diagnose(chest(), tmp_path / "own.yaml")
    assert "API_KEY" not in str(raised.value)


@pytest.mark.parametrize(("fault", "setting"), [("401", "MAGDA_LLM_API_KEY"), ("slow", "MAGDA_LLM_TIMEOUT_SECONDS")])
def test_a_failure_names_the_setting_that_mends_it(scripted, fault, setting):
    with scripted_server(FAULTS[fault]) as server:
        llm = scripted(llm_url=server.url, llm_attempts=1, llm_timeout_seconds=0.3 if fault == "slow" else 30).llm
        assert setting in llm.ask([Question(("Hi",))])[0].failure
