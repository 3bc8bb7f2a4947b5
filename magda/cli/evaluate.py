import json
from pathlib import Path
from typing import Any

import click

from magda.cli import options
from magda.cli.label import guidelines_to_label
from magda.evaluation.variants import ABLATIONS, ablated


@click.command()
@options.data
@options.kind
@options.split()
@options.guidelines
@options.encoder
@options.method
@options.calibration
@click.option("--llm-model", help="Another LLM.")
@click.option("--history", is_flag=True, help="Give each case its patient's earlier reports (NIH and MIMIC).")
@click.option("--url", help="Send the cases to this running service.")
@click.option("--api-key", envvar="MAGDA_API_KEY", show_envvar=True, help="The service's key.")
@click.option("--readings", type=options.FILE, help="Score this table of labels, such as a radiologist's, instead.")
@click.option(
    "--reader",
    "readers",
    type=options.FILE,
    multiple=True,
    help="Also score this reader's labels for the same images. Repeatable.",
)
@click.option(
    "--min-positives",
    type=click.IntRange(0),
    default=0,
    help="Take the macro mean only over diseases with this many positive cases.",
)
@click.option("--out", type=options.OUTPUT, help="The run's folder; one under runs/ by default. Repeat to resume.")
@click.option("--limit", type=click.IntRange(1), help="Use a fixed random sample of this many cases.")
@click.option("--concurrency", type=click.IntRange(1), help="Cases under way at once.")
@options.uncertain
@options.resamples
def evaluate(
    data: Path, kind: str | None, split: str | None, out: Path | None, limit: int | None, **given: Any
) -> None:
    """Measure accuracy on a labelled data set, or on a table of films and their reports."""
    from magda.cli.figures import show_results
    from magda.datasets import read_dataset, sample
    from magda.datasets.histories import with_histories
    from magda.evaluation.evaluate import Evaluation
    from magda.service import Magda

    dataset = sample(read_dataset(data, split, kind), limit)
    dataset = with_histories(dataset) if given["history"] else dataset
    evaluation = Evaluation(
        dataset, out, given["uncertain"], given["resamples"], given["min_positives"], given["readers"]
    )
    guidelines = given["guidelines"] or dataset.guidelines
    chosen = [name for name in ABLATIONS if given[name.replace("-", "_")]]
    settings = {name: given[name] for name in ("encoder", "calibration", "llm_model")}
    if (given["url"] or given["readings"]) and (chosen or any(settings.values())):
        raise click.UsageError(
            "Ablations, --encoder, --calibration and --llm-model apply only to a run in this process."
        )
    if given["readings"]:
        needs_guidelines = given["guidelines"] or any(case.report for case in dataset.cases)
        diseases = guidelines_to_label(guidelines) if needs_guidelines else None
        folder, results = evaluation.of_readings(given["readings"], diseases)
    elif given["url"]:
        folder, results = evaluation.through_service(
            given["url"], given["api_key"], guidelines, given["method"], given["concurrency"]
        )
    else:
        magda = Magda(**settings)
        method = magda.method(ablated(magda.method(given["method"]), *chosen))
        with options.compile_progress() as progress:
            plan = magda.plan(guidelines, method, progress)
        folder, results = evaluation.in_process(magda, plan, method, given["concurrency"])
    show_results(results)
    click.echo(f"Wrote {folder / 'results.html'}, with results.json, results.csv and the run's record beside it.")


for _name, _ablation in ABLATIONS.items():
    evaluate.params.append(click.Option([f"--{_name}"], is_flag=True, help=f"Ablation: {_ablation.description}."))


@click.command()
@click.argument("first", type=options.FOLDER)
@click.argument("second", type=options.FOLDER)
@options.uncertain
@options.resamples
@click.option("--json", "as_json", is_flag=True)
def compare(first: Path, second: Path, uncertain: str, resamples: int, as_json: bool) -> None:
    """Compare two runs, paired, on their common cases."""
    from magda.cli.figures import show_figures
    from magda.evaluation import results

    comparison = results.compare(first, second, uncertain, resamples)
    if as_json:
        click.echo(json.dumps(comparison, indent=2))
    else:
        click.echo(f"{second} minus {first}, on {comparison['common_cases']} common cases:")
        show_figures(comparison["difference"], "+.3f")


COMMANDS = [evaluate, compare]
