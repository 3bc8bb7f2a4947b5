"""The paper's tables 1 to 5 and our further ablations, from one pass over the images."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from magda.agents.method import METHODS, Method
from magda.datasets import Dataset, sample
from magda.datasets.labelling import relabelled
from magda.evaluation.results import score, write_results, zero_shot_text
from magda.evaluation.run import describe, made_with, open_run, read_run
from magda.evaluation.runner import Variant, check_labels, in_process, work_through
from magda.evaluation.variants import ablated
from magda.llm import LLM
from magda.service import Magda

COMPILED, PAPER = METHODS["compiled"], METHODS["paper"]
UNREFINED = ablated(PAPER, "no-refinement")
VARIANTS: dict[str, Method] = {
    **METHODS,
    "compiled-naive-negation": ablated(COMPILED, "naive-negation"),
    "compiled-no-negation": ablated(COMPILED, "no-negation"),
    "compiled-unrefined": ablated(COMPILED, "no-refinement"),
    "compiled-name-only": ablated(COMPILED, "name-only"),
    "paper-no-guidelines": ablated(PAPER, "no-guidelines"),
    "paper-unrefined": UNREFINED,
    "paper-unrefined-other-llm": UNREFINED,
    "paper-unrefined-naive-negation": ablated(UNREFINED, "naive-negation"),
    "paper-no-cot": ablated(PAPER, "no-chain-of-thought"),
    "paper-no-cot-graph": ablated(PAPER, "no-chain-of-thought", "disease-graph"),
    "paper-graph": ablated(PAPER, "disease-graph"),
}
LONG_TAIL_VARIANTS = ("xplainer", "compiled", "paper")

# Title -> rows of (name, our variant, the paper's micro and macro F1 in percent)
TABLES: dict[str, list[tuple[str, str | None, str]]] = {
    "Table 1: methods (published on CheXpert test)": [
        ("CheXzero", None, "35.69 / 33.50"),
        ("Xplainer", "xplainer", "45.33 / 39.27"),
        ("MAGDA without guidelines", "paper-no-guidelines", "42.94 / 36.50"),
        ("MAGDA", "paper", "46.18 / 39.58"),
    ],
    "Table 3: the LLM, before refinement (published on CheXpert test)": [
        ("GPT-4", None, "46.87 / 41.10"),
        ("Llama 2 70B", None, "46.36 / 40.72"),
        ("Mixtral 8x7B; ours is the configured LLM", "paper-unrefined", "45.31 / 39.70"),
        ("The other LLM", "paper-unrefined-other-llm", ""),
    ],
    "Table 4: negation, before refinement (published on CheXpert validation)": [
        ("Naive", "paper-unrefined-naive-negation", "46.79 / 41.75"),
        ("By the LLM", "paper-unrefined", "48.00 / 42.10"),
    ],
    "Table 5: refinement (published on CheXpert validation)": [
        ("Neither", "paper-no-cot", "48.10 / 41.56"),
        ("Disease graph", "paper-no-cot-graph", "47.79 / 40.39"),
        ("Chain of thought", "paper", "49.17 / 42.05"),
        ("Both", "paper-graph", "47.52 / 40.70"),
    ],
    "Beyond the paper": [(name, name, "") for name in VARIANTS if name.startswith(("compiled", "live"))],
}
TAIL_ACCURACY = {"xplainer": "8.2", "compiled": "", "paper": "18.5"}


@dataclass(frozen=True)
class Ablations:
    magda: Magda
    out: Path
    llm_cases: int | None
    other_llm: LLM | None

    def run(self, dataset: Dataset, guidelines: str | None, names: tuple[str, ...]) -> dict[str, dict[str, Any]]:
        dataset = relabelled(dataset, self.magda.plan(guidelines))
        variants, runs = {}, []
        with ExitStack() as stack:
            for name in names:
                llm = self.other_llm if name.endswith("other-llm") else self.magda.llm
                if not llm or (self.llm_cases == 0 and VARIANTS[name].asks_llm):
                    continue
                method = self.magda.method(replace(VARIANTS[name], name=name))
                variant = variants[name] = Variant(self.magda.plan(guidelines, method), method, llm)
                check_labels(dataset, variant.plan)
                cases = sample(dataset, self.llm_cases) if method.asks_llm else dataset
                config = describe(cases, variant.settings(self.magda))
                runs.append(stack.enter_context(open_run(self.out / f"{dataset.kind}_{name}", cases, config)))
            work_through(dataset, runs, in_process(self.magda, list(variants.values())), self.magda.settings.workers)
        results = {}
        for name, run in zip(variants, runs, strict=True):
            config, predictions = read_run(run.folder)
            results[name] = score(predictions, dataset.single_label, "ignore", resamples=0) | made_with(config)
            write_results(run.folder, results[name])
        return results


def as_markdown(results: dict[str, dict[str, Any]], long_tail: dict[str, dict[str, Any]]) -> str:
    def percent(*values: float | None) -> str:
        return " / ".join("-" if value is None else f"{100 * value:.1f}" for value in values)

    def ours(result: dict[str, Any] | None) -> list[str]:
        if not result:
            return [""] * 6
        pairs = [percent(result["micro"][name], result["macro"][name]) for name in ("f1", "precision", "recall")]
        return [
            *pairs,
            percent(result["macro"]["mcc"]),
            percent(result["macro"]["auroc"]),
            str(result["cases"]["total"]),
        ]

    tables = {
        title: [
            ["", "Published F1", "F1", "Precision", "Recall", "MCC", "AUROC", "Cases"],
            *([name, published, *ours(results.get(variant or ""))] for name, variant, published in rows),
        ]
        for title, rows in TABLES.items()
    }
    tables["Table 2: accuracy on NIH-CXR-LT's three tail classes"] = [
        ["", "Published", "Tail of 3", "Head / medium / tail of 4", "Cases"],
        *(
            [name, published, "", "", ""]
            if not (result := long_tail.get(name))
            else [
                name,
                published,
                percent(result["accuracy"]["tail of 3"]),
                percent(*list(result["accuracy"].values())[:3]),
                str(result["cases"]["total"]),
            ]
            for name, published in TAIL_ACCURACY.items()
        ),
    ]
    sections = ["Figures are percentages; pairs are micro / macro. An empty cell was not run."]
    if results:
        sections.append(zero_shot_text(next(iter(results.values()))))
    for title in sorted(tables, key=lambda title: (not title.startswith("Table"), title)):
        head, *rows = tables[title]
        lines = [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows)]
        sections.append("\n".join([f"### {title}", "", *lines]))
    return "\n\n".join(sections) + "\n"
