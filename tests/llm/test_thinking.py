import json

import pytest

from magda.llm import Choice, Question
from magda.llm.server import ServerLLM
from magda.settings import load_settings
from tests.support.scripted import completion, scripted_server

THOUGHT, THOUGHT_TOKENS = "Let me see. END? It could be no.", 900
QUESTIONS = [Question(("Well?",), (Choice("present", ("yes", "no")),)), Question(("Well?",), stop="END")]


def thinking_model(field=None, switch=lambda _body: False, refuses=None):
    """With no `field`, the server leaves the thoughts in the text."""

    def reply(thought, answer, reason):
        if field:
            message = {field: thought, "content": answer}
        else:
            message = {"content": f"<think>{thought}" + (f"</think>\n\n{answer}" if answer else "")}
        return 200, json.dumps({"choices": [{"message": message, "finish_reason": reason}]})

    def respond(body):
        if refuses in body:
            return 400, '{"error": {"message": "not supported"}}'
        answer = '{"present": "yes"}' if "response_format" in body else "Yes. END And more."
        if switch(body):
            return completion(answer.partition("END")[0])
        if "stop" in body:
            return reply(THOUGHT.partition("END")[0], None, "stop")
        if body["max_tokens"] < THOUGHT_TOKENS:
            return reply(THOUGHT, None, "length")
        return reply(THOUGHT, answer, "stop")

    return respond


MODELS = {
    "Ollama": thinking_model("reasoning", lambda body: body.get("reasoning_effort") == "none"),
    "llama-server": thinking_model(
        "reasoning_content", lambda body: body.get("chat_template_kwargs", {}).get("enable_thinking") is False
    ),
    "always thinks": thinking_model("reasoning"),
    "thinks in the text": thinking_model(),
    "refuses the switch": thinking_model("reasoning", refuses="reasoning_effort"),
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("model", MODELS)
def test_a_thinking_model_answers(model, order):
    with scripted_server(MODELS[model]) as server:
        llm = ServerLLM(load_settings(llm_url=server.url))
        answers = [llm.ask([question])[0].text for question in QUESTIONS[::order]]
        assert answers[::order] == ['{"present": "yes"}', "Yes."]
        server.requests.clear()
        llm.ask(QUESTIONS)
    assert len(server.requests) == len(QUESTIONS)
    thinks = any(body["max_tokens"] > THOUGHT_TOKENS for *_, body in server.requests)
    assert thinks == (model not in {"Ollama", "llama-server"})


def test_a_thought_that_never_ends_is_no_answer():
    with scripted_server(lambda _: completion("<think>Therefore, my answer is: no. END", "length")) as server:
        answers = ServerLLM(load_settings(llm_url=server.url)).ask(QUESTIONS)
    assert [answer.failure for answer in answers] == ["the LLM's answer was cut off"] * 2


def test_a_model_that_does_not_think_is_sent_no_switch():
    with scripted_server(lambda _: completion("A long", "length")) as server:
        ServerLLM(load_settings(llm_url=server.url)).ask(QUESTIONS * 2)
    assert ["reasoning_effort" in body for *_, body in server.requests] == [False] * 4
