import re
import subprocess
from pathlib import Path

import httpx

from magda.reporting.report import Report
from magda.settings import Settings
from tests.support.films import chest
from tests.support.processes import serving

ROOT = Path(__file__).parents[1]


def test_two_replicas_on_ray_give_the_single_processs_answers(compact):
    with serving(
        "--encoder", "compact", "--guidelines", "nih", "--ray-replicas", 2, stderr=subprocess.DEVNULL
    ) as service:
        for seed in range(6):
            response = httpx.post(f"{service.url}/diagnose", files={"image": chest(seed)}, timeout=60)
            assert Report.model_validate_json(response.content) == compact.diagnose(chest(seed))
        assert httpx.post(f"{service.url}/diagnose", files={"image": b"junk"}).status_code == 422


def test_the_docs_list_every_setting_and_compose_uses_no_other():
    names = {f"MAGDA_{name.upper()}" for name in Settings.model_fields}
    assert set(re.findall(r"^\| `(MAGDA_\w+)`", (ROOT / "docs" / "settings.md").read_text(), re.M)) == names
    assert set(re.findall(r"^ +(MAGDA_\w+):", (ROOT / "docker" / "compose.yaml").read_text(), re.M)) <= names
