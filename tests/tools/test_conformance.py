import numpy as np
import pytest

from magda import MagdaError
from magda.tools import Concept, Measurement, Prompts, Region, ToolInfo, check_tool
from magda.tools.compact.concepts import CONCEPTS

PROMPTS = [Prompts("There is a mass.", "There is no mass."), Prompts("There is fluid in a fissure.")]


def test_our_tools_conform(compact, biovil):
    check_tool(compact.tools[0], [Concept(name) for name in CONCEPTS])
    check_tool(biovil.tools[0], PROMPTS)


class Mean:
    info = ToolInfo("mean", "none", "1", supervised=False)

    def can_answer(self, query):
        return query == Concept("pale")

    def measure(self, film):
        self.last = np.float32([np.mean(film.picture) / 255])
        return Measurement(self.last)

    def answer(self, measurement, queries):
        return [measurement.vector[0]] * len(queries)

    def heat_map(self, measurement, query):
        return None


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ({"can_answer": lambda *_: True}, "decline a concept"),
        ({"measure": lambda _, film: film}, "plain `Measurement`"),
        ({"measure": lambda *_: Measurement(np.float32([np.nan]))}, "finite"),
        ({"measure": lambda *_: Measurement(np.float32([1]), None, Region(0, 0, 512, 512))}, "fractions"),
        ({"answer": lambda *_: [0.0]}, "different answers"),
        ({"answer": lambda *_: []}, "a finite log-odds"),
        ({"answer": lambda self, *_: [self.last[0]]}, "different answers"),
        ({"answer": lambda *_: [np.random.default_rng().random()]}, "the same"),
        ({"heat_map": lambda *_: np.zeros(3)}, "2-D heat map"),
    ],
)
def test_a_tool_that_breaks_a_rule_is_told_which(fault, rule):
    check_tool(Mean(), [Concept("pale")])
    with pytest.raises(MagdaError, match=rule):
        check_tool(type("Faulty", (Mean,), fault)(), [Concept("pale")])
