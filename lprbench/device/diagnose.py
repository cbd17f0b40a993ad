"""What `lprbench doctor` asks a device: `python -m device.diagnose`. It needs no package."""

import json
import subprocess
import sys
from typing import Dict, Optional

from .measure.checks import check_sensors


def _version(module: str) -> Optional[str]:
    """Imported in a process of its own, since a build for another CPU dies as it loads."""
    code = "import {0}; print({0}.__version__)".format(module)
    done = subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE)
    return done.stdout.decode().split()[-1] if done.returncode == 0 else None


def main() -> None:
    versions: Dict[str, Optional[str]] = {name: _version(name) for name in ("numpy", "cv2")}
    versions["python"] = sys.version.split()[0]
    diagnosis = {"event": "diagnosis", "versions": versions, "sensors": check_sensors()}
    sys.stdout.write("{}\n{}\n".format(json.dumps(diagnosis), json.dumps({"event": "done"})))


if __name__ == "__main__":
    main()
