"""A comparison as the text of a file."""

from typing import Literal

from lprbench.analysis.comparison_schema import Comparison
from lprbench.report.comparison_plates import plates_table
from lprbench.report.comparison_sheet import comparison_sheet
from lprbench.report.comparison_tables import comparison_tables
from lprbench.report.table_writers import to_csv, to_latex, to_markdown, to_terminal

_WRITERS = {"table": to_terminal, "markdown": to_markdown, "latex": to_latex}


def render_comparison(
    comparison: Comparison,
    form: Literal["table", "json", "csv", "markdown", "latex"],
    all_plates: bool = False,
) -> str:
    """CSV holds one table: the figures or, with `all_plates`, the plates that changed."""
    if form == "json":
        return comparison.model_dump_json() + "\n"
    if form == "csv":
        return to_csv(
            plates_table(comparison, True) if all_plates else comparison_sheet(comparison)
        )
    return "\n".join(map(_WRITERS[form], comparison_tables(comparison, all_plates)))
