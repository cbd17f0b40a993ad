"""Results as one self-contained HTML page."""

from collections.abc import Mapping, Sequence

from lprbench.data.records import Dataset
from lprbench.report.page.html import to_html
from lprbench.report.page.outline import build_page
from lprbench.results.schema import Result


def render_report(
    results: Mapping[str, Result],
    *,
    published: bool = False,
    plates: bool = False,
    datasets: Sequence[Dataset] = (),
) -> str:
    """Results come under their names. Only `plates` and `datasets` let personal data in."""
    return to_html(build_page(results, published, plates, datasets))
