"""What of the plates themselves a page may hold, and what it says of that."""

import re

from lprbench.results.schema import Entry, Result

_WITHHELD = "--plates shows the reason, which may quote a plate"
# Files are often named after their plate.
_FILE_NAME = re.compile(r"\S\.[A-Za-z]\w{1,3}\b")


def without_quotations(result: Result) -> Result:
    """Free text that may hold a plate goes. Truths and readings stay, to be counted."""
    datasets = [d.model_copy(update={"notes": _notes(d.notes)}) for d in result.datasets]
    return result.model_copy(
        update={"datasets": datasets, "entries": list(map(_entry, result.entries))}
    )


def privacy_statement(texts: bool, pictures: bool) -> str:
    if not texts:
        return "This page holds no plate text, image name or picture."
    held = "pictures of plates, their texts" if pictures else "plate texts"
    return (
        f"This page may hold {held} and image names. They are personal data and often licensed: "
        "take care with whom you share it."
    )


def _entry(entry: Entry) -> Entry:
    reason = _WITHHELD if entry.reason and entry.status != "unsupported" else entry.reason
    return entry.model_copy(update={"reason": reason, "notes": _notes(entry.notes)})


def _notes(notes: list[str]) -> list[str]:
    withheld = "--plates shows a note that names a file."
    return [withheld if _FILE_NAME.search(note) else note for note in notes]
