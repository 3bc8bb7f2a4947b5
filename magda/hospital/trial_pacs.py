"""A throwaway Orthanc, for trying the listener without a hospital."""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from magda.errors import SetupError

PLUGIN = Path("/usr/share/orthanc/plugins/libOrthancDicomWeb.so")
FORWARD = """
function OnStoredInstance(id, tags)
  if tags['Manufacturer'] ~= 'magda' then SendToModality(id, 'magda') end
end
"""
SHOW_ADDRESS = "import socket; s = socket.socket(); s.bind(('', 0)); print(s.getsockname()[0])"


def orthanc_command(folder: Path, dicom_port: int, http_port: int, forward_to_port: int | None = None) -> list[str]:
    """Writes its configuration into `folder`. With `forward_to_port`, it passes each new image on to magda."""
    program = shutil.which("Orthanc") or shutil.which("Orthanc", path="/usr/sbin")
    if not program or not PLUGIN.exists():
        raise SetupError("Orthanc is not installed. Run `sudo apt-get install orthanc orthanc-dicomweb`.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "forward.lua").write_text(FORWARD if forward_to_port else "")
    configuration = {
        "StorageDirectory": str(folder / "storage"),
        "DicomAet": "ORTHANC",
        "DicomPort": dicom_port,
        "HttpPort": http_port,
        "RemoteAccessAllowed": False,
        "DicomModalities": {"magda": ["MAGDA", "127.0.0.1", forward_to_port]} if forward_to_port else {},
        "LuaScripts": [str(folder / "forward.lua")],
        "Plugins": [str(PLUGIN)],
    }
    (folder / "orthanc.json").write_text(json.dumps(configuration))
    return [*_on_loopback(folder), program, str(folder / "orthanc.json")]


def check_free(*ports: int) -> None:
    """Or else the trial's results would go to whatever has the port, such as the Orthanc that apt starts."""
    for port in ports:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            raise SetupError(f"The trial needs port {port}. Stop what has it, such as the orthanc service.") from None


def _on_loopback(folder: Path) -> list[str]:
    """The start of a command whose ports open on loopback alone. It is tried first, since a preload fails silently."""
    library = folder.resolve() / "loopback.so"
    build = ["cc", "-shared", "-fPIC", "-o", str(library), str(Path(__file__).with_name("loopback.c"))]
    prefix = ["env", f"LD_PRELOAD={library}"]
    try:
        subprocess.run(build, check=True, capture_output=True)  # noqa: S603
    except OSError, subprocess.CalledProcessError:
        raise SetupError(
            "A C compiler is needed to keep Orthanc off the network. Run `sudo apt-get install gcc libc6-dev`."
        ) from None
    shown = subprocess.run([*prefix, sys.executable, "-c", SHOW_ADDRESS], capture_output=True, text=True)  # noqa: S603
    if shown.stdout.strip() != "127.0.0.1":
        raise SetupError(
            f"Orthanc cannot be kept off the network, since {library} does not load. "
            "Set TMPDIR to a folder where programs may run, with no space or colon in its path."
        )
    return prefix
