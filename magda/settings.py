"""Every setting. Each is also a `MAGDA_*` environment variable; docs/settings.md lists them."""

import os
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path, user_state_path
from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from magda.errors import SetupError, explain

MethodName = Literal["compiled", "live", "paper", "xplainer"]
Precision = Literal["auto", "float32"]


def _split(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _joined(value: object) -> object:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


def _words(value: object) -> object:
    """For URLs, which may hold commas."""
    return value.split() if isinstance(value, str) else value


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


CommaSeparated = BeforeValidator(_split)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MAGDA_", env_ignore_empty=True, frozen=True)

    encoder: Annotated[str | None, BeforeValidator(_joined)] = (
        None  # None is the default, of which parts may be missing.
    )
    guidelines: str = "chexpert"
    method: MethodName = "compiled"
    calibration: Path | None = None
    history_model: Path | None = None
    mortality_model: Path | None = None
    plans: Path | None = None
    installed_plans_only: bool = False
    cache: Path = Field(default_factory=lambda: user_cache_path("magda"))
    state: Path = Field(default_factory=lambda: user_state_path("magda"))
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Precision = "auto"

    llm_url: str | None = Field(None, pattern=r"^https?://")
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout_seconds: float = Field(120, gt=0)
    llm_attempts: int = Field(3, ge=1, le=10)
    llm_concurrency: int = Field(16, ge=1)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    api_keys: Annotated[list[SecretStr], NoDecode, CommaSeparated] = []
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    behind_proxy: bool = False
    cors_origins: Annotated[list[str], NoDecode, CommaSeparated] = []
    audit_log: Path | None = None
    workers: int = Field(min(16, (os.cpu_count() or 1) + 1), ge=1)
    queue: int = Field(64, ge=1)
    compile_wait_seconds: float = Field(120, ge=0)

    dicomweb_url: str | None = Field(None, pattern=r"^https?://")
    dicomweb_authorization: SecretStr | None = None
    dicomweb_ca: Path | None = None
    ae_title: str = Field("MAGDA", pattern=r"^[\w .-]{1,16}$")
    dicom_port: int = Field(11112, ge=0, le=65535)
    dicom_senders: Annotated[list[str], NoDecode, CommaSeparated] = []
    pacs: str | None = Field(None, pattern=r"^[\w .-]{1,16}@[^@]+:\d{1,5}$")
    pacs_ca: Path | None = None
    spool: Path = Field(default_factory=lambda: user_state_path("magda") / "spool")
    settle_seconds: float = Field(30, ge=0)

    database: Annotated[SecretStr | None, BeforeValidator(_path_as_text)] = None  # A URL may hold a password.
    keep_days: float = Field(365, gt=0)
    alerts: Annotated[list[SecretStr], NoDecode, BeforeValidator(_words)] = []
    alert_minutes: float = Field(15, gt=0)
    public_url: str | None = Field(None, pattern=r"^https?://[^\s?#]+$")

    @field_validator("api_keys")
    @classmethod
    def _named_and_long(cls, keys: list[SecretStr]) -> list[SecretStr]:
        if any(len(key.get_secret_value().split(":", 1)[-1]) < 16 for key in keys):
            raise ValueError("give each key as NAME:SECRET, with a secret of 16 characters or more")
        return keys


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def load_settings(base: Settings | None = None, **given: Any) -> Settings:
    """`base`, or else the environment's settings, overridden by those given that are not None."""
    overrides = {name: value for name, value in given.items() if value is not None}
    try:
        return Settings(**dict(base or {}) | overrides)
    except ValidationError as error:
        raise SetupError(f"Invalid setting (MAGDA_*): {explain(error)}") from None
