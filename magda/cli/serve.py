from typing import Any

import click

from magda.cli import options


@click.command()
@click.option("--port", type=int, help="8000 by default.")
@click.option("--host", help="127.0.0.1 by default. Any other needs API keys, and TLS or a proxy.")
@options.encoder
@click.option("--guidelines", metavar="NAME", help="The set for requests that name none.")
@options.method
@options.calibration
@options.database
@click.option("--ray-replicas", type=click.IntRange(1), help="Run this many replicas on Ray Serve.")
def serve(ray_replicas: int | None, **given: Any) -> None:
    """Start the HTTP service."""
    from magda.settings import load_settings

    if ray_replicas:
        from magda.app.ray_serve import deploy

        deploy(load_settings(**given), ray_replicas)
    else:
        from magda.app import server

        server.serve(load_settings(**given))


COMMANDS = [serve]
