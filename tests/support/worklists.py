"""A service that finds a pneumothorax, by calibrated thresholds, on each AP film and nothing on any other."""

import copy
import json
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Thread

import numpy as np

from magda import Magda
from magda.hospital.listener import Listener
from magda.imaging.phantom import phantom
from magda.settings import load_settings
from tests.support.films import dataset, written
from tests.support.pacs import accepts
from tests.support.processes import wait_until
from tests.support.scripted import ScriptedClip, ScriptedLLM, scripted_server

CALIBRATION = Path(__file__).parents[1] / "released" / "biovil-t-nih.calibration.json"
PNEUMOTHORAX = ("visceral", "peripheral lucency", "deep sulcus", "towards the hilum")


@cache
def _service():
    digest = json.loads(CALIBRATION.read_text())["encoder_digest"]
    tool = ScriptedClip(dict.fromkeys(PNEUMOTHORAX, (0.001, 0.999)), 0.001, name="biovil-t", digest=digest)
    return Magda(tools=[tool], llm=ScriptedLLM(), guidelines="nih", calibration=CALIBRATION)


def service(**settings):
    """They share their models, and so cost nothing."""
    magda = copy.copy(_service())
    magda.settings = load_settings(magda.settings, **settings)
    return magda


@cache
def _pixels(seed):
    return np.asarray(phantom(seed, 320).picture)


def film(study=1, urgent=False, seed=0, negative=False, **tags):
    defaults = {"PatientID": f"P{study}", "PatientName": "Berg^Anna", "StudyDate": "20250314", "StudyTime": "0930"}
    tags = defaults | {"StudyInstanceUID": f"1.2.{study}", "ViewPosition": "AP" if urgent else "PA"} | tags
    pixels = 255 - _pixels(seed) if negative else _pixels(seed)
    return written(dataset(pixels, SpecificCharacterSet="ISO_IR 192", **tags))


@contextmanager
def webhook():
    """`channel` is its URL for Apprise, and `messages()` what it has been sent."""
    with scripted_server(lambda body: (200, "")) as server:
        server.channel = server.url.replace("http", "json")
        server.messages = lambda: [f"{body['title']}\n{body['message']}" for _, _, body in server.requests]
        yield server


@contextmanager
def listening_in_background(magda):
    listener = Listener(magda)
    thread = Thread(target=listener.run)
    thread.start()
    try:
        wait_until(lambda: accepts(magda.settings.dicom_port))
        yield listener
    finally:
        listener.stopping.set()
        thread.join()
