import subprocess
import sys
import textwrap

import pytest

from tests.support.films import RG1


def run_python(code, *arguments):
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_warm_start_imports_no_heavy_library(biovil, twin):
    biovil.warm_up()
    code = """
        import sys, magda.cli
        print(sorted({"numpy", "pydantic"} & sys.modules.keys()))
        magda.Magda(encoder=sys.argv[1]).diagnose(sys.argv[2])
        print(sorted({"torch", "transformers", "scipy", "ctranslate2", "huggingface_hub"} & sys.modules.keys()))
    """
    assert run_python(code, f"biovil-t:{twin}", RG1).split() == ["[]", "[]"]


@pytest.mark.slow
def test_nothing_reaches_for_the_network_once_the_models_are_on_disk(compact, context, tmp_path):
    """Even while the engines are built and the LLM is loaded, and with CI unset, which some telemetry heeds."""
    from magda.llm.conversion import load_model
    from magda.tools.compact.tool import fetch_backbone

    fetch_backbone(context.hub)
    load_model(small := "HuggingFaceTB/SmolLM2-135M-Instruct", context.hub)
    for name in ("values", "llm"):
        (tmp_path / name).symlink_to(context.disk_cache.folder / name)
    code = """
        import os, sys
        os.environ.pop("CI", None)
        def forbid(event, arguments):
            if event in {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto", "os.fork"}:
                print("attempted", event, flush=True)
                raise OSError(event)
        sys.addaudithook(forbid)
        import magda
        from fastapi.testclient import TestClient
        from magda.app import create_app
        from magda.llm import Question
        service = magda.Magda(encoder="compact", cache=sys.argv[1], llm_model=sys.argv[3])
        with TestClient(create_app(service), base_url="http://localhost") as client:
            print(client.post("/diagnose", files={"image": open(sys.argv[2], "rb")}).status_code)
            print(client.get("/docs").status_code)
        service.llm.ask([Question(("Hello",), free_tokens=2)])
    """
    assert run_python(code, tmp_path, RG1, small).split() == ["200", "200"]
