"""Check with a resolver that magda can be installed alone, and with each of its extras. It needs `uv`.

python -m benchmarks.extras [uv's options, such as --python-version 3.15]
"""

import subprocess
import sys
import tomllib
from pathlib import Path

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"


def resolves(extra, options):
    command = ["uv", "pip", "compile", PYPROJECT, "--no-header", "--no-annotate", *options]
    if extra:
        command += ["--extra", extra]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    outcome = f"FAILED\n{result.stderr}" if result.returncode else f"{len(result.stdout.splitlines())} packages"
    print(f"{extra or 'no extra'}: {outcome}", flush=True)
    return result.returncode == 0


if __name__ == "__main__":
    extras = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]["optional-dependencies"]
    results = [resolves(extra, sys.argv[1:]) for extra in (None, *extras)]
    sys.exit(0 if all(results) else 1)
