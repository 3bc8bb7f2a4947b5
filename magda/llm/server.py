"""Any OpenAI-compatible server: vLLM, llama-server, Ollama."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import httpx
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential_jitter

from magda.errors import UnavailableError
from magda.limits import MB
from magda.llm.protocol import CUT_OFF, Answer, Question
from magda.llm.thinking import Thinking, answer_text, shows_thinking, with_thinking
from magda.settings import Settings

UNREACHABLE = "could not be reached. Check MAGDA_LLM_URL, and that the server is running"
TOO_SLOW = "did not answer in time. Check its load, or raise MAGDA_LLM_TIMEOUT_SECONDS"
STATUS_HINTS = {
    400: " (the prompt may be too long)",
    401: ". Check MAGDA_LLM_API_KEY",
    403: ". Check MAGDA_LLM_API_KEY",
    404: ". Check MAGDA_LLM_URL and MAGDA_LLM_MODEL",
}


class ServerLLM:
    def __init__(self, settings: Settings) -> None:
        url, key = httpx.URL(settings.llm_url or ""), settings.llm_api_key
        self._client = httpx.Client(
            base_url=url if url.path.strip("/") else url.join("/v1"),
            headers={"Authorization": f"Bearer {key.get_secret_value()}"} if key else {},
            timeout=httpx.Timeout(settings.llm_timeout_seconds, connect=5),
            trust_env=False,  # A proxy from the environment is not a server that we were given.
        )
        self._settings, self._model = settings, settings.llm_model
        self._pool = ThreadPoolExecutor(settings.llm_concurrency, "llm")
        self._thinking = Thinking.NOT_SEEN

    @property
    def name(self) -> str:
        """The configured model, or else the first that the server lists."""
        with suppress(UnavailableError):
            return self._model_name()
        return "unknown"

    def _model_name(self) -> str:
        self._model = self._model or self.models()[0]
        return self._model

    def models(self) -> list[str]:
        try:
            first, *others = self._request("GET", "models")["data"]
            return [str(model["id"]) for model in (first, *others)]
        except ValueError, LookupError, TypeError:
            raise UnavailableError("the LLM server lists no model. Check MAGDA_LLM_URL, or load a model.") from None
        except httpx.HTTPError as error:
            raise UnavailableError(f"{_failure(error).failure}.") from None

    def ask(self, questions: Sequence[Question]) -> list[Answer]:
        try:
            self._model_name()
        except UnavailableError as error:
            return [Answer(failure=str(error).rstrip("."), worth_retrying=False)] * len(questions)
        outages: list[Answer] = []  # Once one question has waited in vain, those queued behind it need not.
        return list(self._pool.map(lambda question: self._answer(question, outages), questions))

    def _answer(self, question: Question, outages: list[Answer]) -> Answer:
        if outages:
            return outages[0]
        try:
            return self._complete(question)
        except (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
            if isinstance(error, httpx.TransportError):
                outages.append(_failure(error))
            return _failure(error)

    def _complete(self, question: Question) -> Answer:
        """What this learns of the model's thinking holds for later questions too."""
        if self._thinking is Thinking.NOT_SEEN:
            answer, lost_to_thinking = self._attempt(question, Thinking.NOT_SEEN)
            if not lost_to_thinking:
                return answer
            self._thinking = max(self._thinking, Thinking.SWITCHED_OFF)
        if self._thinking is Thinking.SWITCHED_OFF:
            try:
                answer, lost_to_thinking = self._attempt(question, Thinking.SWITCHED_OFF)
                if not lost_to_thinking:
                    return answer
            except httpx.HTTPStatusError as error:
                if error.response.status_code not in {400, 422}:  # Those two may be about the switch.
                    raise
        answer, _ = self._attempt(question, Thinking.ALLOWED)
        self._thinking = Thinking.ALLOWED
        return answer

    def _attempt(self, question: Question, thinking: Thinking) -> tuple[Answer, bool]:
        """The answer, and whether it failed because the model was thinking."""
        body = with_thinking(self._body(question), thinking)
        choice = self._request("POST", "chat/completions", body)["choices"][0]
        text = answer_text(choice["message"])
        finished = choice["finish_reason"] == "stop"
        if question.stop and question.stop in text:
            text, finished = text.partition(question.stop)[0], True
        answer = question.read(text) if finished else CUT_OFF
        return answer, bool(answer.failure) and shows_thinking(choice)

    def _body(self, question: Question) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._model,
            "messages": question.messages,
            "temperature": question.temperature,
            "max_tokens": sum(slot.tokens + 16 for slot in question.slots) or question.free_tokens,
        }
        if question.stop:
            body["stop"] = [question.stop]
        if fields := {slot.name: slot.schema() for slot in question.slots}:
            schema = {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        return body

    def _request(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        retrying = Retrying(
            retry=retry_if_exception(_is_transient),
            stop=stop_after_attempt(self._settings.llm_attempts),
            wait=wait_exponential_jitter(multiplier=0.2, max=4, jitter=0.2),
            reraise=True,
        )
        return retrying(self._send, method, path, body)

    def _send(self, method: str, path: str, body: dict[str, Any] | None) -> Any:
        # httpx's timeout restarts with every byte, so a server that trickles needs a deadline too.
        deadline = time.monotonic() + self._settings.llm_timeout_seconds
        content = bytearray()
        with self._client.stream(method, path, json=body) as response:
            for chunk in response.raise_for_status().iter_bytes():
                content += chunk
                if time.monotonic() > deadline or len(content) > MB:
                    raise httpx.ReadTimeout("the answer did not end")
        return json.loads(content)


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in {408, 429} or error.response.is_server_error
    return isinstance(error, httpx.TransportError)


def _failure(error: Exception) -> Answer:
    if isinstance(error, httpx.HTTPStatusError):
        status = error.response.status_code
        hint = STATUS_HINTS.get(status, ". Check the server's log")
        return Answer(failure=f"the LLM server answered {status}{hint}", worth_retrying=False)
    if isinstance(error, httpx.TransportError):
        cause = TOO_SLOW if isinstance(error, httpx.ReadTimeout | httpx.WriteTimeout) else UNREACHABLE
        return Answer(failure=f"the LLM server {cause}", worth_retrying=False)
    return Answer(failure="the LLM server's reply was unreadable")
