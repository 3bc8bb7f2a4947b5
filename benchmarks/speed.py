"""Everything that users wait for, as one table.

python -m benchmarks.speed [requests] [start] [folder] [llm]
"""

import json
import os
import re
import subprocess
import sys
import time
import uuid
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil

from benchmarks.inputs import biovil_folder, films, stated_guidelines
from tests.support import library_models
from tests.support.films import SAMPLES, dicom, saved
from tests.support.processes import MAGDA, serving
from tests.support.scripted import scripted_server, sensible_completion

LARGE = (2544, 3056)
REPORT = (
    "INDICATION: Cough, evaluate for pneumonia.\nFINDINGS: The heart is mildly enlarged. The mediastinal contours are "
    "unchanged. There is no focal consolidation, pleural effusion or pneumothorax. Linear atelectasis at the left "
    "base. No acute bony abnormality.\nIMPRESSION: Stable cardiomegaly. No acute disease."
)
NEW_GUIDELINES = {
    "listed findings": "name: {}\nfindings: [small upper lobe nodules, eggshell calcification, a conglomerate mass]",
    "prose": "{} is a dust disease. The film shows small upper lobe nodules and eggshell calcification of the nodes.",
}


def row(task, seconds, against="", peak_mb=None):
    shown = f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
    print(f"| {task} | {shown} | {against} | {f'{peak_mb:.0f} MB' if peak_mb else ''} |", flush=True)


def versus(name, theirs, ours):
    return f"{name} {f'{1000 * theirs:.0f} ms' if theirs < 1 else f'{theirs:.1f} s'}: **{theirs / ours:.1f}x**"


def timed(action, *arguments, **options):
    time.sleep(0.1)  # Lets the other contender's threads stop spinning.
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def peak_of(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def command(*arguments):
    """Seconds and peak memory of one magda command."""
    started, peak = time.perf_counter(), 0
    process = subprocess.Popen([*MAGDA, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    watched = psutil.Process(process.pid)
    while process.poll() is None:
        peak = max(peak, watched.memory_info().rss / 2**20)
        time.sleep(0.01)
    assert process.returncode == 0, arguments
    return time.perf_counter() - started, peak


def poster(service):
    client = httpx.Client(base_url=service.url, timeout=3600)

    def post(*images, **fields):
        files = [("image", ("film", image)) for image in images] + [
            (name, (name, value)) for name, value in fields.items()
        ]
        return client.post("/diagnose", files=files).raise_for_status()

    return post


def yardstick():
    from tests.support.twin import reference_engine

    return reference_engine(biovil_folder()).get_projected_global_embedding


def large(film):
    """Enlarged films are too smooth to be realistic, so they get a detector's grain."""
    pixels = np.asarray(film.resize(LARGE), np.float32)
    return (pixels + np.random.default_rng(0).normal(0, 1.5, pixels.shape)).clip(0, 255)


def requests(folder):
    hi_ml, big = yardstick(), [large(film) for film in films()[:4]]
    inputs = {
        "384 px JPEG": (".jpg", [saved(film.resize((384, 384)), "JPEG", quality=90) for film in films()]),
        "1,024 px PNG": (".png", [saved(film) for film in films()]),
        "2,544 x 3,056 JPEG": (".jpg", [saved(film.astype(np.uint8), "JPEG", quality=95) for film in big]),
        "2,544 x 3,056 DICOM, 12-bit": (".dcm", [dicom((film * 16).astype(np.uint16), bits=12) for film in big]),
    }
    with serving(stderr=subprocess.DEVNULL) as service:
        post = poster(service)
        for name, (suffix, files) in inputs.items():
            paths = [folder / f"film{number}{suffix}" for number in range(len(files))]
            for path, data in zip(paths, files, strict=True):
                path.write_bytes(data)
            pairs = [
                (timed(hi_ml, path), timed(post, data))
                for path, data in islice(cycle(zip(paths, files, strict=True)), 24)
            ]
            theirs, ours = map(median, zip(*pairs, strict=True))
            row(f"`POST /diagnose`, {name}", ours, versus("hi-ml", theirs, ours), peak_of(service.pid))
        png = inputs["1,024 px PNG"][1][0]
        histories = {
            count: json.dumps(
                {
                    "study_time": "2025-01-01",
                    "events": [{"kind": "report", "time": "2024-06-01", "text": f"{REPORT} {n}"} for n in range(count)],
                }
            )
            for count in (50, 500, 5000)
        }
        extras = {
            "1,841 x 1,955 lossless JPEG 2000 DICOM": ([(SAMPLES / "RG1_J2KR.dcm").read_bytes()], {}),
            "four views": ([png] * 4, {}),
            "64 diseases of 8 findings": ([png], {"guidelines_file": stated_guidelines(64, 8)}),
            "heat maps and preview": ([png], {"heat_maps": "true", "previews": "true"}),
            "a prior image": ([png], {"prior_image": png}),
            **{f"{count:,} earlier reports": ([png], {"history": history}) for count, history in histories.items()},
        }
        for name, (images, fields) in extras.items():
            post(*images, **fields)
            pairs = [(timed(post, png), timed(post, *images, **fields)) for _ in range(7)]
            plain, ours = map(median, zip(*pairs, strict=True))
            row(f"`POST /diagnose`, {name}", ours, f"one PNG {1000 * plain:.0f} ms", peak_of(service.pid))


def start(folder):
    (path := folder / "film.png").write_bytes(saved(films()[0]))
    for name, arguments in (("--help", ["--help"]), ("diagnose", ["diagnose", path])):
        seconds, peak = zip(*(command(*arguments) for _ in range(5)), strict=True)
        row(f"`magda {name}`", median(seconds), "", max(peak))
    started = time.perf_counter()
    with serving(stderr=subprocess.DEVNULL) as service:
        seconds = time.perf_counter() - started
        for name in ("chexpert", "nih", "nih-lt", "emergency"):
            poster(service)(path.read_bytes(), guidelines=name)
        row("`magda serve` until ready", seconds, "", peak_of(service.pid))


def folder(folder):
    def filled(count):
        (images := folder / f"in{count}").mkdir()
        for number in range(count):
            (images / f"{number}.png").symlink_to(folder / f"film{number % len(films())}.png")
        return images

    for number, film in enumerate(films()):
        film.save(folder / f"film{number}.png")
    hi_ml, sample = yardstick(), filled(200)
    theirs = 5 * timed(lambda: [hi_ml(path) for path in sample.iterdir()])
    ours, peak = command("diagnose", filled(1000), "--out", folder / "1000.jsonl")
    row("Folder of 1,000 PNGs", ours, versus("hi-ml loop (5 x its time for 200)", theirs, ours), peak)
    # What could grow with the number of files is not the encoder, so a tiny one saves minutes.
    tiny = library_models.clip(folder / "tiny", biovil_folder())[0]
    command("diagnose", folder / "film0.png", "--encoder", tiny)
    for number, film in enumerate(films()):
        film.resize((256, 256)).save(folder / f"film{number}.png")
    for count, images in ((1000, folder / "in1000"), (10_000, filled(10_000))):
        seconds, peak = command("diagnose", images, "--encoder", tiny, "--out", folder / f"tiny{count}.jsonl")
        row(f"Folder of {count:,} PNGs of 256 px, with a tiny encoder", seconds, "", peak)
    for number, film in enumerate(films()):
        film.save(folder / f"film{number}.png")
    (sample / "labels.csv").write_text("image,Edema\n" + "".join(f"{n}.png,{n % 2}\n" for n in range(200)))
    seconds, peak = command("evaluate", sample, "--out", folder / "local")
    row("`magda evaluate`, 200 cases", seconds, "", peak)
    with serving(stderr=subprocess.DEVNULL) as service:
        seconds, peak = command("evaluate", sample, "--url", service.url, "--out", folder / "remote")
    row("`magda evaluate --url`, 200 cases", seconds, "", peak)


def llm(folder):
    from magda.storage import DiskCache

    png, cache = (
        saved(films()[0]),
        DiskCache(Path(os.environ.get("MAGDA_CACHE", Path.home() / ".cache" / "magda"))).folder,
    )
    for name, text in NEW_GUIDELINES.items():
        # A cache with the built models, but with no plan and no answer
        (fresh := folder / uuid.uuid4().hex).mkdir()
        for built in ("engines", "llm"):
            (fresh / built).symlink_to(cache / built)
        unused = {"MAGDA_CACHE": str(fresh), "MAGDA_STATE": str(fresh / "state")}
        subprocess.run(
            [sys.executable, "-c", "import magda; magda.Magda().llm._model"],
            env=os.environ | unused,
            capture_output=True,
            check=True,
        )
        with serving(stderr=subprocess.DEVNULL, env=unused) as service:
            post, guidelines = poster(service), text.format("Silicosis")
            row(
                f"New guideline, {name}, first time",
                timed(post, png, guidelines_file=guidelines),
                "",
                peak_of(service.pid),
            )
            again, built_in = map(
                median,
                zip(*[(timed(post, png, guidelines_file=guidelines), timed(post, png)) for _ in range(9)], strict=True),
            )
            row(f"New guideline, {name}, after that", again, f"built-in {1000 * built_in:.0f} ms")
    (path := folder / "own.yaml").write_text(NEW_GUIDELINES["listed findings"].format("Berylliosis"))
    seconds, peak = command("compile", path, "--fresh", "--out", folder)
    row("`magda compile`, one disease", seconds, "", peak)
    with serving(stderr=subprocess.DEVNULL) as service:
        post = poster(service)
        paper, compiled = timed(post, png, method="paper"), median(timed(post, png) for _ in range(9))
        row(
            "`compiled`, one study",
            compiled,
            versus("`paper` with the embedded LLM", paper, compiled),
            peak_of(service.pid),
        )
    with scripted_server(lambda body: time.sleep(0.2) or sensible_completion(body)) as server:
        with serving(stderr=subprocess.DEVNULL, env={"MAGDA_LLM_URL": server.url}) as service:
            seconds = timed(poster(service), png, method="paper")
        row(
            "`paper`, a scripted server taking 200 ms an answer",
            seconds,
            versus("one at a time", 0.2 * len(server.requests), seconds),
        )


if __name__ == "__main__":
    os.environ["MAGDA_ENCODER"] = f"biovil-t:{biovil_folder()}"
    from magda import Magda

    magda = Magda()
    for name in magda.guideline_sets:
        magda.diagnose(saved(films()[0]), name)
    print(f"Engine: {magda.tools[0].info.engine}\n\n| Task | Time | Against | Peak memory |\n|---|---|---|---|")
    for part in (requests, start, folder, llm):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with TemporaryDirectory() as scratch:
                part(Path(scratch))
