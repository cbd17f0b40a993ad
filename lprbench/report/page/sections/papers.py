"""The papers' tables with this run's figures, and on request as the papers printed them."""

from collections.abc import Iterator

from lprbench.analysis.fusion import fuse_pool
from lprbench.analysis.published import published_beside
from lprbench.analysis.result_pool import pool_from_result
from lprbench.errors import InputError
from lprbench.report.fusion_tables import fusion_tables, verdict
from lprbench.report.page.blocks import Block, Group, Section
from lprbench.report.page.runs import Run, Runs
from lprbench.report.page.terminal_tables import plain_tables
from lprbench.report.paper_tables import paper_tables
from lprbench.report.published_tables import published_table
from lprbench.report.table import Table

_HINT = "Run two or more trained readers, or add --published for the papers' own figures."


def papers_section(runs: Runs, published: bool) -> Section:
    blocks = runs.each(_of_run)
    if published:
        tables, notes = published_beside([e for run in runs.all for e in run.result.entries])
        blocks.append(Group("As published", [*notes, *map(published_table, tables)], True))
    elif blocks:
        blocks.append("With --published, the papers' own tables follow these.")
    return Section("papers", "The papers' tables", blocks, _HINT)


def _of_run(run: Run) -> Iterator[Block]:
    """A paper's own suite has its tables whole. Any other result can give those on fusion."""
    if tables := paper_tables(run.result):
        yield from tables
        return
    try:
        fusion = fuse_pool(pool_from_result(run.result))
    except InputError:
        return
    how = Table("Each model votes through its fastest entry", notes=verdict(fusion) + fusion.notes)
    yield Group("Measured here", [*plain_tables(fusion_tables(fusion)), how], unfolded=True)
