"""One run at a time on a device, whoever started it and however."""

import os
import sys

# Not the user's own temporary folder, since the lock holds between users.
_SHARED_FOLDER = os.environ.get("PUBLIC", "") if sys.platform == "win32" else "/tmp"


def try_lock() -> bool:
    """Held until this process ends, however it ends."""
    path = os.environ.get("LPRBENCH_LOCK") or os.path.join(_SHARED_FOLDER, "lprbench.lock")
    # Linux refuses O_CREAT on another user's file in /tmp.
    descriptor = os.open(path, os.O_RDONLY | (0 if os.path.exists(path) else os.O_CREAT))
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            if os.fstat(descriptor).st_uid == os.getuid():
                os.fchmod(descriptor, 0o644)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        os.close(descriptor)
        return False
    return True
