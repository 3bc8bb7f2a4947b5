import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from magda.reporting.report import Report
from tests.support.films import chest
from tests.support.processes import serving, wait_until
from tests.support.worklists import webhook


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


@pytest.mark.ray
@pytest.mark.slow
@pytest.mark.postgresql
def test_two_replicas_share_one_worklist_and_alert_once(compact, postgresql):
    options = (
        "--encoder",
        "compact",
        "--guidelines",
        "nih",
        "--ray-replicas",
        2,
        "--database",
        postgresql.new_database(),
    )
    with (
        webhook() as hook,
        serving(*options, env={"MAGDA_ALERTS": hook.channel}, stderr=subprocess.DEVNULL) as service,
        httpx.Client(base_url=service.url, timeout=120) as client,
        ThreadPoolExecutor(8) as pool,
    ):
        images = [chest(0), chest(1), b"junk"] * 6
        list(pool.map(lambda image: client.post("/diagnose", files={"image": image}), images))
        (refused,) = [
            each["id"] for each in client.get("/studies").json()["studies"] if each["attention"] == "not_read"
        ]
        wait_until(lambda: refused in "".join(hook.messages()))
        client.post(f"/studies/{refused}/acknowledge").raise_for_status()
        pages = list(pool.map(lambda _: client.get("/studies").json(), range(40)))
        assert {(page["total"], page["studies"][-1]["id"], page["studies"][-1]["acknowledged"]) for page in pages} == {
            (3, refused, True)
        }
        # Metrics are each replica's own, so they show that both took studies in.
        metrics = pool.map(lambda _: client.get("/metrics").text, range(40))
        assert len({re.search(r'magda_requests_created.route="/diagnose".*', text)[0] for text in metrics}) == 2
        assert "".join(hook.messages()).count(refused) == 1
