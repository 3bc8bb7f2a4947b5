"""The network over a timeline, and the statistics of its runs."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from magda.datasets import Case
from magda.evaluation.metrics import Outcomes
from magda.imaging.phantom import phantom
from magda.timeline.cohorts.cohort import Example
from magda.timeline.model.batches import collate
from magda.timeline.model.design import Design
from magda.timeline.model.encoders import TextEncoder
from magda.timeline.model.events import TimelineEvent
from magda.timeline.model.layers import rotated
from magda.timeline.model.network import Network
from magda.timeline.training.arms import ABLATIONS
from magda.timeline.training.features import augmented
from magda.timeline.training.learner import Learner, Recipe, parameter_groups
from magda.timeline.training.statistics import describe, over_seeds, rank_sum_p

VARIANTS = [*ABLATIONS["fusion"], *ABLATIONS["time"][1:], *ABLATIONS["pooling"], {"backbone": "mixed"}]
RECIPE = Recipe(
    epochs=1, batch_size=8, lr=1e-3, encoder_lr=1e-5, balanced=True, augment=False, event_dropout=0, chosen_by="auprc"
)


def design(**changes):
    return Design(**{"task": "history", "labels": ("a", "b"), "inputs": ("image", "text"), "width": 16} | changes)


def vector(event):
    return np.random.default_rng(list(str(event.content).encode())).normal(size=6).astype(np.float32)


def network(**changes):
    torch.manual_seed(0)
    made = Network(design(**changes), {"image": 6, "text": 6}, {})
    for parameter in made.parameters():  # Heads start at zero, which would hide everything.
        parameter.data += 0.2 * torch.randn_like(parameter)
    return made


def timeline(*ages):
    return (
        *(TimelineEvent("text", -hours, f"report {n}") for n, hours in enumerate(ages)),
        TimelineEvent("image", 0, "film"),
    )


def answers(made, *timelines):
    return made.probabilities(collate([made.design.view(each) for each in timelines], made.design, vector)).numpy()


@pytest.mark.parametrize("changes", VARIANTS, ids=str)
def test_an_answer_is_the_same_alone_or_padded_and_every_weight_counts(changes):
    made, timelines = network(**changes), [timeline(90, 5), timeline(), timeline(300, 200, 100, 50, 2)]
    together = answers(made, *timelines)
    assert together == pytest.approx(np.vstack([answers(made, each) for each in timelines]), abs=1e-5)
    assert np.ptp(together, axis=0).min() > 1e-5
    made(collate([made.design.view(each) for each in timelines], made.design, vector)).square().sum().backward()
    assert [name for name, each in made.named_parameters() if each.grad is None or not each.grad.any()] == []


@pytest.mark.parametrize("encoding", ["rope", "sine-cosine", "learned", "none"])
def test_only_a_time_encoding_tells_when(encoding):
    early, late = answers(network(time_encoding=encoding), timeline(100, 90), timeline(100, 5))
    assert (np.abs(early - late).max() > 1e-4) == (encoding != "none")


def test_event_dropout_hides_some_events_but_never_all():
    torch.manual_seed(0)
    batch = collate([timeline(*range(100, 2, -1)), *[timeline()] * 20], design(), vector, dropout=0.4)
    assert 45 < len(batch["text"].values) < 75 and batch["image"].mask[1:].all()


def test_positions_run_from_the_oldest_report_to_the_study():
    assert design().positions(timeline(100, 25)) == [0, 37.5, 50]
    assert design().positions(timeline()) == [50]
    assert design(task="mortality").positions((TimelineEvent("labs", 6, {}),)) == [12.5]


def test_rope_depends_on_the_time_between_alone():
    query, key = torch.randn(2, 1, 1, 1, 8, generator=torch.manual_seed(0))

    def product(*times):
        return float((rotated(query, torch.tensor([[times[0]]])) * rotated(key, torch.tensor([[times[1]]]))).sum())

    assert product(10.0, 3.5) == pytest.approx(product(40.0, 33.5), abs=1e-4)
    assert product(10.0, 3.5) != pytest.approx(product(10.0, 9.0), abs=1e-2)


@settings(max_examples=50)
@given(st.lists(st.floats(-2000, 50), max_size=12), st.randoms())
def test_a_view_is_the_latest_earlier_reports_in_any_order(hours, draw):
    events = [TimelineEvent("text", each, f"report {n}") for n, each in enumerate(hours)]
    reading = design(inputs=("text",), max_events=3, max_age_days=30)
    view = reading.view(tuple(events))
    assert [each.hours for each in view] == sorted(each for each in hours if -720 <= each < -1)[-3:]
    assert reading.view(tuple(draw.sample(events, len(events)))) == view


@pytest.mark.parametrize(("tuned", "gentle"), [(True, "readers.1.tower."), (False, "readers.1.projection.")])
def test_encoder_lr_reaches_a_tuned_encoder_or_a_frozen_ones_projection(tuned, gentle):
    plan = design(inputs=("labs", "text"), encoders={"text": "any"}, tuned=tuned)
    made = Network(plan, {"labs": 2, "text": 6}, {"text": TextEncoder("", lambda: nn.Linear(2, 6), "cpu")})
    rates = {id(each): group["lr"] for group in parameter_groups(made, RECIPE) for each in group["params"]}
    assert {name: rates[id(each)] for name, each in made.named_parameters()} == {
        name: 1e-5 if name.startswith(gentle) else 1e-3 for name, _ in made.named_parameters()
    }


def test_balanced_sampling_draws_both_outcomes_equally():
    examples = [Example(Case(str(n), str(n), (), {"death": int(n < 5)}), ()) for n in range(45)]
    rows = [row for batch in Learner(network(), examples, [], (vector, vector), RECIPE, 0).batches(0) for row in batch]
    assert sorted(rows) == [row for row in range(45) for _ in range(8 if row < 5 else 1)]


def test_augmentation_crops_dims_and_mirrors():
    torch.manual_seed(0)
    film = phantom(0, 192)
    views = np.array([np.asarray(augmented(film).picture) for _ in range(20)])
    assert len({each.tobytes() for each in views}) == 20
    assert 4 <= (views.max((1, 2)) < 160).sum() <= 16


def test_the_t_interval_and_the_rank_sum_test():
    assert over_seeds(np.array([[1.0] * 4, [2.0] * 4, [3.0] * 4]))["auroc"]["t_half_width"] == pytest.approx(
        4.303 / 3**0.5, 1e-3
    )
    assert rank_sum_p([0.7, 0.7, 0.8], [0.5, 0.5, 0.5], "greater") == 0.05
    truth = np.arange(200)[:, None] % 2 == 0

    def runs(signal):
        scores = [
            1 / (1 + np.exp(np.random.default_rng(seed).normal(size=(200, 1)) - signal * truth)) for seed in range(5)
        ]
        labels, known = ["death"], np.ones_like(truth)
        return [Outcomes(labels, labels, np.array([True]), known, truth, truth, truth, each) for each in scores]

    patients = list(map(str, range(200)))
    gain = describe(runs(2), patients, runs(0), bootstrap=True)["auroc"]
    assert gain["p"] == pytest.approx(1 / 252, abs=1e-6)
    assert 0.25 < gain["patients_interval"][0] < gain["mean"] < gain["patients_interval"][1]
    assert describe(runs(0), patients, runs(2), bootstrap=False)["auroc"]["p"] == 1
