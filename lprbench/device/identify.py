"""Says what this machine is: `python -m device.identify`. It needs only the standard library."""

import json
import re
import sys
from typing import Any, Mapping, Optional

from .measure.system import describe_machine

# For each fact that a rule may test: what to say when it differs, and when there is none.
_PHRASES = {
    "board": ("its board is {!r}", "it has no device tree to name a board"),
    "compatible": ("its device tree lists {!r}", "it has no device tree to name a board"),
    "gpu": ("its GPU is {!r}", "it has no NVIDIA GPU"),
    "cpu": ("its CPU is {!r}", "it does not name its CPU"),
    "machine": ("its architecture is {!r}", "it does not name its architecture"),
}


def mismatch(rule: Mapping[str, str], machine: Mapping[str, Any]) -> Optional[str]:
    """Why the machine is not the hardware that the rule's regular expressions describe, or None."""
    for fact, pattern in rule.items():
        differs, absent = _PHRASES[fact]
        value = machine.get(fact)
        if not value:
            return absent
        text = " ".join(value) if fact == "compatible" else value
        if not re.search(pattern, text, re.IGNORECASE):
            if fact == "compatible" and machine.get("board"):
                return "its board is {!r} ({})".format(machine["board"], value[0])
            return differs.format(text)
    return None


def main() -> None:
    for message in ({"event": "machine", "machine": describe_machine()}, {"event": "done"}):
        sys.stdout.write(json.dumps(message) + "\n")


if __name__ == "__main__":
    main()
