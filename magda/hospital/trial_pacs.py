"""A throwaway Orthanc, for trying the listener without a hospital."""

import json
import shutil
from pathlib import Path

from magda.errors import SetupError

PLUGIN = Path("/usr/share/orthanc/plugins/libOrthancDicomWeb.so")
FORWARD = """
function OnStoredInstance(id, tags)
  if tags['Manufacturer'] ~= 'magda' then SendToModality(id, 'magda') end
end
"""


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
    return [program, str(folder / "orthanc.json")]
