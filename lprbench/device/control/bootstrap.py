"""The first code that a device runs. The host sends this file's text to a bare Python."""

import io
import os
import shutil
import sys
import tempfile
import zipfile
from typing import Optional

MARK = "lprbench-agent:"


def start(folder: Optional[str], code: str, code_bytes: int, patience_s: Optional[float]) -> None:
    """Fetch the folder `code` from the host, unless it is here, and become the agent."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = folder or os.path.join(cache, "lprbench", "board")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    os.chdir(folder)
    present = os.path.isdir(code)
    # A login banner may have come before, and need not end its line.
    os.write(1, "\n{}{}\n".format(MARK, "ready" if present else "send").encode())
    if not present:
        scratch = tempfile.mkdtemp(dir=".")
        try:
            zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read(code_bytes))).extractall(scratch)
            os.rename(scratch, code)
        except OSError:
            if not os.path.isdir(code):
                raise
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    sys.path.insert(0, os.path.abspath(code))
    from device.control.agent import serve

    serve(code, patience_s)
