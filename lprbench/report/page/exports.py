"""A page's charts and tables as files of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lprbench.files import file_name_part
from lprbench.report.page.blocks import Block, Chart, Group, Page
from lprbench.report.page.drawing import render
from lprbench.report.table import Table
from lprbench.report.table_writers import to_csv, to_latex

_CHART_FORMATS = ("png", "svg", "pdf")
_STEM_CHARACTERS = 60


def page_files(page: Page) -> Iterator[tuple[str, bytes]]:
    """Each name with its content, numbered in the page's order."""
    blocks = [block for section in page.sections for block in _exportable(section.blocks, "")]
    for number, block in enumerate(blocks, start=1):
        words = file_name_part(block.title[:_STEM_CHARACTERS]).lower().split("_")
        stem = "-".join(filter(None, [f"{number:0{len(str(len(blocks)))}}", *words]))
        if isinstance(block, Chart):
            images = render(block, _CHART_FORMATS).images
            yield from ((f"{stem}.{suffix}", image) for suffix, image in images.items())
        else:
            yield f"{stem}.tex", to_latex(block).encode()
            yield f"{stem}.csv", to_csv(block).encode()


def _exportable(blocks: Sequence[Block], place: str) -> Iterator[Chart | Table]:
    """Out of the page, a title must say under which headings it stood."""
    for block in blocks:
        if isinstance(block, Group):
            yield from _exportable(block.blocks, f"{place}{block.title}: ")
        elif isinstance(block, Chart) or (isinstance(block, Table) and block.rows):
            is_said = place.removesuffix(": ") in block.title and isinstance(block, Chart)
            yield block if is_said else replace(block, title=place + block.title)
