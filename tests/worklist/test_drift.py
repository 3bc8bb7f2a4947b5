import json

import numpy as np

from magda.calibration.model import NormalFilms, ToolsNormals
from magda.calibration.reference import Reference, packed
from magda.worklist.drift import Ranker, drift_by_month
from tests.support.scripted import ScriptedClassifier, ScriptedClip
from tests.support.worklists import film, service


class Classifier(ScriptedClassifier):
    def answer(self, measurement, queries):
        return [float(measurement.vector[0])] * len(queries)


def test_a_film_is_ranked_among_the_references():
    def ranks(tools, spread):
        normals = ToolsNormals(vectors=packed(spread))
        measures = {"cardiothoracic-ratio": packed(ratio - spread), "unknown": packed(spread * np.nan)}
        films = NormalFilms(count=100, tools={tool.info.digest: normals for tool in tools}, measures=measures)
        return Ranker(tools, {tool.info.name: Reference(tool, [films]) for tool in tools}).ranks(view)

    view = service().measure(film()).measured.views[0]
    ratio, spread = view.anatomy.measures["cardiothoracic-ratio"], np.arange(100) - 19.5
    clip, classifier = ScriptedClip(name="clip"), Classifier({"lung-mass": 0.5}, None, name="scripted")
    found = ranks([clip, classifier], spread)
    assert (found.films, found.percentiles) == (100, {"lung-mass": 20, "cardiothoracic-ratio": 80})
    assert ranks([ScriptedClip()], spread).percentiles == {"cardiothoracic-ratio": 80}
    assert ranks([classifier], spread).reference == found.reference != ranks([classifier], spread + 1).reference
    assert Ranker([classifier], {}).ranks(view) is None


def test_a_shift_is_flagged_and_chance_a_few_films_and_other_weights_are_not():
    def films(count, low=0):
        return [json.dumps({"a": random.uniform(low, 100), "b": random.uniform(0, 100)}) for _ in range(count)]

    random = np.random.default_rng(0)
    months = {
        ("2025-01", "old", 200): films(29, low=90),
        ("2025-02", "old", 200): films(300),
        ("2025-03", "old", 200): films(40),
        ("2025-04", "old", 200): films(300, low=40),
        ("2025-05", "new", 200): films(300, low=40),
    }
    drifts = list(drift_by_month(months))
    assert [(drift.unlike_reference, drift.unlike_first_month) for drift in drifts] == [
        (None, None),
        ([], None),
        ([], []),
        (["a"], ["a"]),
        (["a"], None),
    ]
    assert drifts[3].summary.endswith("The 300 films differ from those of 2025-02 in a.")
