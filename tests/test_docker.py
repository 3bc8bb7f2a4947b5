import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from magda.settings import Settings
from tests.support.scripted import scripted_server

ROOT = Path(__file__).parents[1]
SERVICES = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]


@pytest.mark.parametrize("name", ["magda", "magda-cpu"])
def test_compose_passes_settings_that_exist_with_the_token_and_the_sites_files(name):
    environment = SERVICES[name]["environment"]
    settings = {key.removeprefix("MAGDA_").lower() for key in environment if key.startswith("MAGDA_")}
    assert {"calibration", "plans", "behind_proxy"} <= settings <= Settings.model_fields.keys()
    assert "HF_TOKEN" in environment
    assert "./site:/site:ro" in SERVICES[name]["volumes"]


def test_the_service_and_the_listener_share_a_database_that_is_not_published():
    assert all("MAGDA_DATABASE" in SERVICES[name]["environment"] for name in ("magda", "magda-cpu", "listener"))
    assert "ports" not in SERVICES["postgresql"]


def test_the_image_has_every_encoder():
    extras = re.search(r'"/source\[(.*)\]"', (ROOT / "docker" / "Dockerfile").read_text())[1].split(",")
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert {"open-clip", "postgresql"} <= set(extras)
    assert set(extras) <= declared.keys()


def test_the_health_check_works_without_tls():
    with scripted_server() as server:
        command, env = [sys.executable, ROOT / "docker" / "healthcheck.py"], {"MAGDA_PORT": str(server.server_port)}
        assert subprocess.run(command, env=env | {"MAGDA_TLS_CERTIFICATE": ""}).returncode == 0
    assert subprocess.run(command, env=env, capture_output=True).returncode == 1
