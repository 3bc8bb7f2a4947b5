from pathlib import Path

import click

from magda.cli import options


@click.command("compile")
@click.argument("guidelines", metavar="NAME|FILE")
@click.option("--out", type=options.OUTPUT, help="The plan's file, or a folder for it. NAME.plan.yaml by default.")
@click.option("--fresh", is_flag=True, help="Ask the LLM again, even what it has answered before.")
def compile_guidelines(guidelines: str, out: Path | None, fresh: bool) -> None:
    """Have the agents write a guideline set's plan. An interrupted run goes on where it stopped."""
    from magda.guidelines.catalogue import SUFFIX
    from magda.guidelines.compiler import compile_plan
    from magda.guidelines.plan import what_is_measured
    from magda.guidelines.plan_store import PlanStore
    from magda.guidelines.reader import built_in, built_in_names, read_guideline_file
    from magda.llm import open_llm
    from magda.llm.session import AnswerCache, LLMSession
    from magda.settings import load_settings
    from magda.storage import write_atomically
    from magda.tools.protocol import ToolContext

    settings = load_settings()
    context = ToolContext.from_settings(settings)
    llm = open_llm(settings, context.hub)
    answers = AnswerCache() if fresh else context.disk_cache
    source = built_in(guidelines) if guidelines in built_in_names() else read_guideline_file(Path(guidelines))
    with options.compile_progress() as progress:
        plan = compile_plan(source, LLMSession(llm, answers, progress))
    if plan.failures:
        raise click.ClickException(f"No plan was written. {'; '.join(plan.failures)}. Run it again to resume.")
    if out is None or out.is_dir():
        out = (out or Path()) / f"{Path(guidelines).stem}{SUFFIX}"
    write_atomically(out, plan.as_yaml())
    PlanStore(settings.state, context.disk_cache).put(plan)
    for disease in plan.diseases:
        click.echo(disease.name)
        for finding in disease.findings:
            click.echo(f"  {finding.name} [{finding.role}]: {what_is_measured(finding)}")
        for note in disease.left_out:
            click.echo(f"  Left out: {note}")
    click.echo(f"Wrote {out}. Read it, then install it by putting it in the folder that MAGDA_PLANS names.")


COMMANDS = [compile_guidelines]
