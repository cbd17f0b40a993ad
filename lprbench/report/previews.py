"""A dry run in the terminal."""

from rich.table import Table

from lprbench.bench.preview import Preview
from lprbench.bench.suite import Timing
from lprbench.report.cells import entry_form, entry_name, make_table


def preview_table(preview: Preview) -> Table:
    rows = (
        [entry_name(each), entry_form(each), each.reason or "to measure"]
        for each in preview.entries
    )
    return make_table(["Model", "Runtime", "Status"], [], rows)


def preview_remarks(preview: Preview, timing: Timing) -> list[str]:
    count = sum(entry.status == "ok" for entry in preview.entries)
    seconds = count * (timing.processes * (timing.warmup_s + timing.measure_s) + timing.soak_s)
    remarks = [
        f"{count} entries, each in {timing.processes} processes. Timing alone takes at least "
        f"{seconds / 60:.1f} minutes; exports, loading and accuracy come on top."
    ]
    if preview.platform.connection != "local":
        remarks.append(
            f"To send: {preview.image_files:,} image files, {preview.image_bytes / 1e6:,.1f} MB, "
            f"and about {preview.model_bytes / 1e6:,.1f} MB of models, less those already there."
        )
    remarks.append(f"Free disk: {preview.free_bytes / 1e9:,.1f} GB.")
    if preview.image_bytes + preview.model_bytes > preview.free_bytes:
        remarks.append("That is too little. Use --limit, or fewer models.")
    return remarks
