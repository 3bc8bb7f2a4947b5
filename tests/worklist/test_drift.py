import json

import numpy as np

from magda.calibration.reference import Reference
from magda.worklist.drift import Ranker, drift_by_month
from tests.support.scripted import ScriptedClassifier
from tests.support.worklists import film, service


def test_a_film_is_ranked_among_the_references():
    view = service().measure(film()).measured.views[0]
    ratio, spread = view.anatomy.measures["cardiothoracic-ratio"], np.arange(100) - 19.5
    columns = {"lung-mass": spread, "cardiothoracic-ratio": np.append(ratio - spread, np.nan), "unknown": spread}
    tool = ScriptedClassifier({"lung-mass": 0.5, "unknown": None}, name="scripted")
    ranks = Ranker([tool], {"scripted": Reference("digest", columns)}).ranks(view)
    assert (ranks.films, ranks.percentiles) == (100, {"lung-mass": 20, "cardiothoracic-ratio": 80})
    assert Ranker([tool], {}).ranks(view) is None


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
