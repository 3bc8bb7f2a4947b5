import re
from pathlib import Path

from magda.settings import Settings

ROOT = Path(__file__).parents[1]


def test_the_docs_list_every_setting_and_compose_uses_no_other():
    names = {f"MAGDA_{name.upper()}" for name in Settings.model_fields}
    assert set(re.findall(r"^\| `(MAGDA_\w+)`", (ROOT / "docs" / "settings.md").read_text(), re.M)) == names
    assert set(re.findall(r"^ +(MAGDA_\w+):", (ROOT / "docker" / "compose.yaml").read_text(), re.M)) <= names
