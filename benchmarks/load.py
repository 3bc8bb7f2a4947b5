"""5,000 requests from 32 clients on loopback, with the LLM server gone for the middle fifth; then each limit.

The service runs under a 4 GB cap on its memory.

python -m benchmarks.load
"""

import json
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import psutil

from benchmarks.inputs import biovil_folder, stated_guidelines
from magda import Magda
from magda.limits import MB
from tests.imaging.test_reader import huge_png
from tests.support.films import chest, dicom, saved
from tests.support.processes import free_port, serving
from tests.support.scripted import scripted_server

REQUESTS, CLIENTS, PHASES = 5000, 32, 5
OWN = stated_guidelines(1, 2)


def timeless(response):
    return response.json() | {"read_at": None}


def load(client, service, llm_port):
    def send(number):
        """Every tenth request needs the LLM, and every fiftieth is not an image."""
        files = {"image": b"junk" if number % 50 == 1 else chest(number % 20, 384)}
        extra = {"guidelines_file": OWN, "method": (None, "paper")} if number % 10 == 0 else {}
        return client.post("/diagnose", files=files | extra)

    def judge(number):
        response, wanted = send(number), expected[number % 100]
        if response.status_code in {429, 503} and "retry-after" in response.headers:
            return "busy"
        if response.status_code == wanted.status_code and timeless(response) == timeless(wanted):
            return "correct"
        assert number % 10 == 0 and {each["verdict"] for each in response.json()["diagnoses"]} == {"undetermined"}
        return "undetermined"

    with scripted_server(port=llm_port):
        expected = [send(number) for number in range(100)]
    assert Counter(each.status_code for each in expected) == {200: 98, 422: 2}
    for phase, numbers in enumerate(np.split(np.arange(REQUESTS), PHASES)):
        down = phase == PHASES // 2
        with scripted_server(port=0 if down else llm_port), ThreadPoolExecutor(CLIENTS) as pool:
            outcomes = Counter(pool.map(judge, numbers.tolist()))
        assert bool(outcomes["undetermined"]) == down
        memory = psutil.Process(service.pid).memory_info().rss / MB
        print(f"LLM {'down' if down else 'up'}: {dict(outcomes)}, {memory:.0f} MB", flush=True)


def limits(client):
    film, events = ("image", chest()), [{"kind": "note", "time": "2020-01-01", "text": "Well."}] * 10_001
    laughs = "diseases:\n- &a0 [x, x]\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    past = {
        "129 MB": [("image", bytes(129 * MB))],
        "101 megapixels, PNG": [("image", huge_png(10_050))],
        "400 megapixels, DICOM": [("image", dicom(Rows=20_000, Columns=20_000))],
        "9 images": [film] * 9,
        "257 KB of guidelines": [film, ("guidelines_file", b"x" * 257 * 1024)],
        "65 diseases": [film, ("guidelines_file", stated_guidelines(65, 1))],
        "33 findings": [film, ("guidelines_file", stated_guidelines(1, 33))],
        "nesting": [film, ("guidelines_file", b"diseases: " + b"[" * 200_000)],
        "aliases": [film, ("guidelines_file", laughs.encode())],
        "10,001 events": [film, ("history", json.dumps({"events": events}).encode())],
    }
    for name, files in past.items():
        started = time.perf_counter()
        status = client.post("/diagnose", files=files).status_code
        print(f"{name}: {status} in {time.perf_counter() - started:.2f} s", flush=True)
        assert (status, client.post("/diagnose", files=[film]).status_code) == (413, 200)
    largest = saved(np.zeros((10_000, 10_000, 4), np.uint8), compress_level=1)
    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(lambda _: client.post("/diagnose", files={"image": largest}).status_code, range(4)))
    print(f"Four blank RGBA images of 100 megapixels at once: {statuses}")
    assert (statuses, client.post("/diagnose", files=[film]).status_code) == ([422] * 4, 200)


if __name__ == "__main__":
    port = free_port()
    env = {"MAGDA_LLM_URL": f"http://127.0.0.1:{port}", "MAGDA_ENCODER": f"biovil-t:{biovil_folder()}"}
    # Building the engine, which happens once, needs torch and more address space than serving does.
    Magda(encoder=env["MAGDA_ENCODER"]).warm_up()
    with serving(prefix=["prlimit", f"--as={4096 * MB}"], env=env, stderr=subprocess.DEVNULL) as service:
        client = httpx.Client(base_url=service.url, timeout=300, limits=httpx.Limits(max_keepalive_connections=CLIENTS))
        limits(client)
        load(client, service, port)
