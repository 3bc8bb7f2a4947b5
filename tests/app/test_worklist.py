"""The worklist over HTTP, and its commands."""

import csv
import json
import logging
import tempfile

import pytest

from tests.support.films import chest, saved, small_film
from tests.support.http import KEY, post
from tests.support.scripted import ScriptedClip
from tests.support.worklists import film, giving_pneumothorax, service, webhook

FORMULA = "=HYPERLINK(1)"


@pytest.fixture
def client(serve, tmp_path):
    client = serve(service(database=tmp_path / "w.db", api_keys=f"ward:{KEY}", audit_log=tmp_path / "audit.log"))
    client.headers["X-API-Key"] = KEY
    return client


def listed(client, **query):
    return client.get("/studies", params=query).json()["studies"]


def test_a_study_is_stored_once_and_comes_back_as_it_was_answered(client):
    routine, urgent, picture = (post(client, image).json() for image in (film(1), film(2, urgent=True), chest()))
    post(client, film(2, urgent=True), previews=True)
    post(client, film(2, urgent=True), guidelines="tb")
    post(client, chest())
    assert [(entry["id"], entry["urgency"], entry["acknowledged"]) for entry in listed(client)] == [
        (urgent["id"], "urgent", False),
        (routine["id"], None, False),
        (picture["id"], None, False),
    ]
    assert client.get(f"/studies/{urgent['id']}").json() == urgent
    assert client.get(f"/studies/{urgent['id']}?reading=2").json()["provenance"]["guidelines"] == "tb"
    assert [entry["id"] for entry in listed(client, uid="1.2.1")] == [routine["id"]]
    unchanged = {"If-None-Match": client.get("/studies").headers["ETag"]}
    assert client.get("/studies", headers=unchanged).status_code == 304
    assert client.delete(f"/studies/{urgent['id']}").is_success
    assert client.get(f"/studies/{urgent['id']}").status_code == 404
    assert client.get("/studies", headers=unchanged).json()["total"] == 2


@pytest.mark.parametrize("orientation", [["L", "F"], ["R", "F"]])
def test_heat_maps_that_are_drawn_later_are_those_of_the_film(client, orientation):
    image = film(urgent=True, PatientOrientation=orientation)
    stored = client.get(f"/studies/{post(client, image).json()['id']}?heat_maps=true&previews=true").json()
    direct = post(client, image, heat_maps=True).json()
    assert stored["views"][0].pop("preview").startswith("data:image/jpeg")
    assert stored["views"][0] | {"preview": None} == direct["views"][0]
    maps = [[each["heat_map"] for d in report["diagnoses"] for each in d["findings"]] for report in (stored, direct)]
    assert maps[0] == maps[1]
    assert any(maps[0])


def test_a_study_that_cannot_be_read_is_listed_with_the_reason_and_a_mistaken_request_is_not(client):
    for mistake in ({"history": "{"}, {"guidelines": "none"}, {"files": {"prior_image": b"junk"}}):
        assert post(client, film(), **mistake).status_code == 422
    assert listed(client) == []
    negative = saved(255 - small_film())
    refusals = [post(client, image) for image in (film(1, negative=True), film(2)[:-9000], b"junk", b"trash", negative)]
    entries = listed(client)
    assert [entry["impression"] for entry in entries] == [f"Not read. {each.json()['detail']}" for each in refusals]
    assert [entry["patient"] and entry["patient"]["id"] for entry in entries] == ["P1", "P2", None, None, None]
    shown = client.get(f"/studies/{entries[0]['id']}?previews=true&heat_maps=true").json()
    assert (shown["no_finding"], "negative" in shown["reason"], bool(shown["views"][0]["preview"])) == (
        None,
        True,
        True,
    )
    assert post(client, negative, override_gate=True).json()["id"] == entries[-1]["id"]
    assert [entry["attention"] for entry in listed(client)] == ["not_read"] * 4 + ["none"]


def test_only_the_same_patients_earlier_film_becomes_the_prior_and_never_history(client):
    def change(patient, earlier, now):
        post(client, film(f"{patient}.1", **{"PatientID": str(patient), "StudyDate": "20250101"} | earlier))
        report = post(client, film(f"{patient}.2", urgent=True, **{"PatientID": str(patient)} | now)).json()
        assert report["history"] is None
        (comparison,) = [each["comparison"] for each in report["diagnoses"] if each["name"] == "Pneumothorax"]
        assert any("from the worklist" in notice for notice in report["notices"]) == bool(comparison)
        return comparison and comparison["change"]

    assert [change(1, {}, {}), change(2, {"urgent": True}, {})] == ["new", "persisting"]
    others = [
        ({"PatientName": "Berg^Otto"}, {}),
        ({"PatientBirthDate": "19500101"}, {"PatientBirthDate": "19600101"}),
        ({"IssuerOfPatientID": "North"}, {"IssuerOfPatientID": "South"}),
        ({"IssuerOfPatientID": "North", "PatientName": ""}, {}),
        ({"PatientID": ""}, {"PatientID": ""}),
        ({"StudyDate": "20250401"}, {}),
        ({"StudyDate": "20250314", "StudyTime": ""}, {}),
        ({"StudyDate": ""}, {}),
    ]
    assert [change(patient, *tags) for patient, tags in enumerate(others, 3)] == [None] * len(others)


def test_measurements_of_other_weights_are_no_prior(client, serve, scripted, tmp_path):
    post(client, film(1, StudyDate="20250101"))
    report = post(
        serve(scripted(database=tmp_path / "w.db", tools=[ScriptedClip(digest="other weights")])),
        film(2, PatientID="P1"),
    ).json()
    assert not any(diagnosis["comparison"] for diagnosis in report["diagnoses"])


def test_no_route_of_the_worklist_answers_without_a_key(client):
    study = post(client, film()).json()["id"]
    paths = client.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path.startswith(("/studies", "/audit"))]
    assert len(routes) == 8
    for method, path in routes:
        response = client.request(method, path.format(id=study), headers={"X-API-Key": "wrong"}, content="{")
        assert response.status_code == 401
    assert [entry["acknowledged"] for entry in listed(client)] == [False]


def test_the_audit_log_says_who_did_what_to_which_study_and_nothing_is_done_off_it(client, tmp_path):
    study, log = post(client, film()).json()["id"], tmp_path / "audit.log"
    client.get(f"/studies/{study}")
    client.post(f"/studies/{study}/feedback", json={"diseases": {"Mass": True}, "note": "Berg's"})
    client.post(f"/studies/{study}/acknowledge")
    client.get("/studies/Berg")
    client.get("/studies?search=Berg")
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(line["caller"], line["method"], line["route"], line.get("study")) for line in lines[:4]] == [
        ("ward", "POST", "/diagnose", study),
        ("ward", "GET", "/studies/{id}", study),
        ("ward", "POST", "/studies/{id}/feedback", study),
        ("ward", "POST", "/studies/{id}/acknowledge", study),
    ]
    assert "Berg" not in log.read_text()
    log.unlink()
    log.mkdir()
    assert client.delete(f"/studies/{study}").status_code == 503
    log.rmdir()
    assert len(listed(client)) == 1


def test_a_disease_outside_the_guidelines_can_be_denied_and_counts_only_in_the_precision(serve, tmp_path):
    client = serve(giving_pneumothorax(0.6, database=tmp_path / "w.db"))
    study = post(client, film(urgent=True), guidelines="tb").json()["id"]
    assert client.post(f"/studies/{study}/feedback", json={"diseases": {"Pneumothorax": False}}).is_success
    total = client.get("/audit").json()["total"]
    disease, _ = total["diseases"]
    assert (total["alarms_per_100"], disease["incidental"], disease["assessed"]) == (100, 1, 0)
    assert (disease["precision"]["count"], disease["precision"]["of"], disease["agreement"]["of"]) == (0, 1, 0)
    assert '"likely, outside the guidelines",absent' in client.get("/audit/opinions").text


def test_malformed_requests_are_named(client):
    feedback = f"/studies/{post(client, film()).json()['id']}/feedback"
    wrong = [
        '{"diseases": {"Mass": "no"}}',
        '{"diseases": {"Mass": true, "Mass": false}}',
        '{"diseases": {"\\u001b[2J": true}}',
        '{"diseases": {"\\ud800": true}}',
        '{"disease": {"Mass": true}}',
        '{"note": "\\ud800"}',
        "[]",
        "",
    ]
    answers = [client.post(feedback, content=body) for body in wrong]
    answers += [client.get(f"/studies?{query}") for query in ("limit=0", "offset=-1", f"offset={10**30}")]
    assert {(answer.status_code, answer.json()["type"]) for answer in answers} == {(422, "urn:magda:invalid-input")}
    assert client.post(feedback, json={"note": "x" * 10**6}).status_code == 413
    assert client.post(f"/studies/{'0' * 32}/acknowledge").status_code == 404


def test_the_command_gives_the_apis_audit_and_names_and_notes_stay_text(client, cli, tmp_path):
    study = post(client, film(urgent=True, PatientName=FORMULA)).json()["id"]
    opinion = {"diseases": {"Pneumothorax": False, "[red]@rib": True}, "note": f'{FORMULA}\n"Jörg", 2'}
    assert client.post(f"/studies/{study}/feedback", json=opinion).is_success
    database, out = ("--database", tmp_path / "w.db"), tmp_path / "opinions.csv"
    assert json.loads(cli("audit", *database, "--json").stdout) == client.get("/audit").json()
    assert "[red]@rib" in cli("audit", *database, "--opinions", out).stdout
    assert (out.read_bytes(), out.stat().st_mode & 0o777) == (client.get("/audit/opinions").content, 0o600)
    row, _ = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert (row["patient_name"], row["note"]) == (f"'{FORMULA}", f'\'{FORMULA}\\n"Jörg", 2')
    assert (row["disease"], row["magda"], row["clinician"]) == ("Pneumothorax", "present", "absent")
    assert "no database file" in cli("audit", "--database", tmp_path / "typo.db").stderr
    assert not (tmp_path / "typo.db").exists()


def test_without_a_database_nothing_about_a_patient_is_written(serve, scripted, tmp_path, monkeypatch, caplog):
    for name in ("HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO)

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    with serve(scripted(audit_log=tmp_path / "audit.log")) as client:
        before, tags = files(), {"PatientName": "Zqxj^Anna", "PatientID": "Zqxj-7"}
        study = post(client, film(**tags)).json()["id"]
        assert post(client, film(negative=True, **tags)).status_code == 422
        assert client.get("/studies").status_code == 404
    written = {path.name: data for path, data in files().items() if before.get(path) != data}
    assert written.keys() == {"audit.log"}
    assert not any(trace in written["audit.log"].decode() + caplog.text for trace in ("Zqxj", "1.2.1", study))


@pytest.mark.postgresql
def test_while_the_database_is_down_nothing_is_answered_and_nothing_is_lost(serve, postgresql):
    with webhook() as hook, serve(service(database=postgresql.new_database(), alerts=hook.channel)) as client:
        study = post(client, film(1)).json()["id"]
        client.post(f"/studies/{study}/acknowledge")
        with postgresql.stopped():
            answers = [post(client, film(2)), client.get("/studies"), client.get("/ready")]
        assert {(answer.status_code, answer.json()["detail"][:38]) for answer in answers} == {
            (503, "The worklist's database cannot be used")
        }
        assert [(entry["id"], entry["acknowledged"]) for entry in listed(client)] == [(study, True)]


def test_a_miss_that_is_added_under_a_synonym_counts_as_a_miss(client):
    study = post(client, film(1)).json()["id"]
    added = {"PTX": True, "pulmonary oedema": True, "Rib notching": True}
    entry = client.post(f"/studies/{study}/feedback", json={"diseases": added}).json()
    assert entry["labels"] == {"Pneumothorax": True, "Edema": True, "Rib notching": True}


def test_a_patient_who_is_named_later_is_found_by_that_name(client):
    study = post(client, film(1, PatientName="Unknown^Male")).json()["id"]
    post(client, film(1, PatientName="Delta^Dee", AccessionNumber="ACC77"))
    assert [entry["id"] for entry in listed(client, search="delta acc77")] == [study]
    assert client.get(f"/studies/{study}").json()["patient"]["name"] == "Delta^Dee"


def test_a_search_finds_what_was_found_and_not_the_advice(client):
    assert "ultrasound" in post(client, film(1, urgent=True)).json()["impression"]
    assert (len(listed(client, search="pneumothorax")), listed(client, search="ultrasound")) == (1, [])
