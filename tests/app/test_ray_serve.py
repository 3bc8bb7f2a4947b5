import subprocess

import httpx
import pytest

from magda.reporting.report import Report
from tests.support.films import chest
from tests.support.processes import serving


@pytest.mark.ray
@pytest.mark.slow
def test_two_replicas_on_ray_give_the_single_processs_answers(compact):
    with serving(
        "--encoder", "compact", "--guidelines", "nih", "--ray-replicas", 2, stderr=subprocess.DEVNULL
    ) as service:
        for seed in range(6):
            response = httpx.post(f"{service.url}/diagnose", files={"image": chest(seed)}, timeout=60)
            assert Report.model_validate_json(response.content) == compact.diagnose(chest(seed))
        assert httpx.post(f"{service.url}/diagnose", files={"image": b"junk"}).status_code == 422
