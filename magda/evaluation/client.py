"""The batch client of a running service."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import ValidationError
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_exponential_jitter

from magda import limits
from magda.datasets import Case
from magda.errors import BusyError, InputError, SetupError, UnavailableError
from magda.guidelines.model import GuidelineSet
from magda.guidelines.reader import read_guidelines
from magda.reporting.report import Report
from magda.storage import read_file

PATIENCE_SECONDS = 600


class Client:
    def __init__(
        self, url: str, api_key: str | None, fields: Mapping[str, str], guidelines_file: tuple[str, bytes] | None
    ) -> None:
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._http = httpx.Client(
            base_url=url, headers=headers, timeout=httpx.Timeout(3600, connect=10), trust_env=False
        )
        self.url, self._fields = str(self._http.base_url.copy_with(userinfo=b"")), fields
        self._files = [("guidelines_file", guidelines_file)] if guidelines_file else []

    def guidelines(self) -> GuidelineSet | None:
        """Those by which the service will read the cases, for their synonyms. None if its default is a file."""
        for _, (filename, data) in self._files:
            return read_guidelines(data, filename)
        name = self._fields.get("guidelines") or self._default_guidelines()
        if not name:
            return None
        return read_guidelines(self._request("GET", f"guidelines/{quote(name, safe='')}"), "guidelines.yaml")

    def diagnose(self, case: Case) -> Report:
        images = [("image", ("view", read_file(path, limits.REQUEST_BYTES))) for path in case.images]
        history = {"history": json.dumps(case.history)} if case.history else {}
        answer = self._request("POST", "diagnose", data={**self._fields, **history}, files=images + self._files)
        try:
            return Report.model_validate_json(answer)
        except ValidationError as error:
            raise _no_answer(error) from None

    def _default_guidelines(self) -> str:
        try:
            names = [each["name"] for each in json.loads(self._request("GET", "guidelines")) if each["default"]]
        except (ValueError, LookupError, TypeError) as error:
            raise _no_answer(error) from None
        return str(names[0]) if names else ""

    @retry(
        retry=retry_if_exception_type(BusyError),
        wait=wait_exponential_jitter(multiplier=0.5, max=10),
        stop=stop_after_delay(PATIENCE_SECONDS),
        reraise=True,
    )
    def _request(self, method: str, path: str, **content: Any) -> bytes:
        try:
            response = self._http.request(method, path, **content)
        except httpx.HTTPError as error:
            raise _no_answer(error) from None
        if response.is_success:
            return response.content
        is_problem = "problem+json" in response.headers.get("content-type", "")
        detail = response.json()["detail"] if is_problem else response.reason_phrase
        if response.status_code in {429, 503}:
            raise BusyError(detail)
        if response.status_code in {413, 422}:
            raise InputError(detail)
        raise SetupError(f"The service answered {response.status_code}: {detail}")


def _no_answer(error: Exception) -> UnavailableError:
    return UnavailableError(
        f"The service did not answer with a report ({type(error).__name__}). Run this again to resume."
    )
