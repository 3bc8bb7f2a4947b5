"""A service that finds a pneumothorax, by calibrated thresholds, on each AP film and nothing on any other."""

import copy
import json
from contextlib import contextmanager
from functools import cache
from tempfile import NamedTemporaryFile
from threading import Thread

import numpy as np

from magda import Magda
from magda.calibration.model import CalibratedDisease, CalibratedEncoder, Calibration, Combination, Part, Term
from magda.guidelines.catalogue import SUFFIX, built_in_plans
from magda.guidelines.plan import read_plan
from magda.hospital.listener import Listener
from magda.imaging.phantom import phantom
from magda.odds import log_odds
from magda.settings import load_settings
from magda.tools import Prompts
from tests.support.films import dataset, written
from tests.support.pacs import accepts
from tests.support.processes import free_port, wait_until
from tests.support.scripted import ScriptedClip, ScriptedLLM, scripted_server

PNEUMOTHORAX = "indicating pneumothorax"


def _calibration(tool):
    """Of every disease, in the released format 1, which is the shortest to write and must always open."""
    counts = {"sensitivity": 0.9, "precision": 0.5, "positives": 10, "cases": 100}
    diseases = [
        {
            "disease": disease.clinical_name,
            "target": "best F1",
            "thresholds": {f"{finding.positive} / {finding.negative}": 0.5 for finding in disease.findings},
            "performance": counts,
        }
        for disease in read_plan(built_in_plans()["nih"]).diseases
    ]
    facts = {"format": 1, "guidelines": "nih", "single_label": False, "data": "a script", "psi": 0.5}
    return facts | {"encoder": tool.info.name, "encoder_digest": tool.info.digest, "diseases": diseases}


@cache
def _service():
    tool = ScriptedClip({PNEUMOTHORAX: (0.001, 0.999)}, 0.001)
    with NamedTemporaryFile("w") as file:
        json.dump(_calibration(tool), file)
        file.flush()
        return Magda(tools=[tool], llm=ScriptedLLM(), guidelines="nih", calibration=file.name)


def service(**settings):
    """They share their models, and so cost nothing."""
    magda = copy.copy(_service())
    magda.settings = load_settings(magda.settings, **settings)
    return magda


def listeners_service(folder, **settings):
    """It reads for pneumothorax alone, since an SR of 14 diseases takes long to write."""
    plan = _service().plan()
    diseases = [disease for disease in plan.diseases if disease.name == "Pneumothorax"]
    (path := folder / f"pneumothorax{SUFFIX}").write_text(
        plan.model_copy(update={"diseases": tuple(diseases)}).model_dump_json()
    )
    places = {"spool": folder, "dicom_port": free_port(), "pacs": f"PACS@127.0.0.1:{free_port()}"}
    return service(**places | {"guidelines": str(path), "dicom_senders": "CR1", "settle_seconds": 0} | settings)


def giving_pneumothorax(probability, **settings):
    """The service, but calibrated to give an AP film about this probability of a pneumothorax, and of nothing else."""
    magda = service(**settings)
    (tool,) = magda.tools
    (disease,) = [disease for disease in magda.plan("nih").diseases if disease.name == "Pneumothorax"]
    queries = [Prompts(finding.positive, finding.negative) for finding in disease.findings]
    term = Term(name="its signs", encoder_digest=tool.info.digest, parts=(Part(query=queries[0]),), weight=0.001)
    terms = (term.model_copy(update={"is_own": True}),)
    entry = CalibratedDisease(
        disease=disease.clinical_name,
        encoder_digest=tool.info.digest,
        target="best F1",
        thresholds={query.key: 0.5 for query in queries},
        rules=None,
        combination=Combination(intercept=log_odds(probability), terms=terms, threshold=0.1),
        urgency="urgent",
    )
    encoder = CalibratedEncoder(name=tool.info.name, digest=tool.info.digest, psi=0.5)
    return magda.reconfigured([tool], Calibration(encoders=[encoder], guidelines="nih", data="", diseases=[entry]))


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
