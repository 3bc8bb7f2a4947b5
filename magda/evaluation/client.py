"""The batch client of a running service."""

import json
from collections.abc import Mapping

import httpx
from pydantic import ValidationError
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_exponential_jitter

from magda import limits
from magda.datasets import Case
from magda.errors import BusyError, InputError, SetupError, UnavailableError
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

    @retry(
        retry=retry_if_exception_type(BusyError),
        wait=wait_exponential_jitter(multiplier=0.5, max=10),
        stop=stop_after_delay(PATIENCE_SECONDS),
        reraise=True,
    )
    def diagnose(self, case: Case) -> Report:
        images = [("image", ("view", read_file(path, limits.REQUEST_BYTES))) for path in case.images]
        history = {"history": json.dumps(case.history)} if case.history else {}
        try:
            response = self._http.post("diagnose", data={**self._fields, **history}, files=images + self._files)
            if response.is_success:
                return Report.model_validate_json(response.content)
        except (httpx.HTTPError, ValidationError) as error:
            raise UnavailableError(
                f"The service did not answer with a report ({type(error).__name__}). Run this again to resume."
            ) from None
        is_problem = "problem+json" in response.headers.get("content-type", "")
        detail = response.json()["detail"] if is_problem else response.reason_phrase
        if response.status_code in {429, 503}:
            raise BusyError(detail)
        if response.status_code in {413, 422}:
            raise InputError(detail)
        raise SetupError(f"The service answered {response.status_code}: {detail}")
