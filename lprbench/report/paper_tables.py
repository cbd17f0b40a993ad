"""The two papers' tables, from a result alone. The weights' `variant` says which they are of."""

from lprbench.analysis.published import CITATIONS
from lprbench.report.paper_f_tables import paper_f_tables
from lprbench.report.paper_k_tables import paper_k_tables
from lprbench.report.table import Table
from lprbench.results.schema import Result
from lprbench.results.variants import Variant

_PAPERS = {"paper-f": ("Paper F", paper_f_tables), "paper-k": ("Paper K", paper_k_tables)}


def paper_tables(result: Result) -> list[Table]:
    """Empty for a result without weights of either suite."""
    tables = []
    for study, (paper, tables_of) in _PAPERS.items():
        entries = [each for each in result.entries if Variant.parse(each.variant).study == study]
        if entries:
            own = result.model_copy(update={"entries": entries})
            tables += [*tables_of(own), Table(f"About {paper}'s tables", notes=_notes(paper, own))]
    return tables


def _notes(paper: str, result: Result) -> list[str]:
    notes = [
        "Rows marked 'published' are the paper's own, from its weights, splits and hardware. "
        f"The others were measured on {result.platform.title}, with this suite's weights.",
        f"Source: {CITATIONS[paper]}.",
    ]
    if any(entry.task == "ocr" for entry in result.entries):
        cutters = sorted({each.cropped_by for each in result.datasets if each.cropped_by})
        crops = f"the crops of {', '.join(cutters)}" if cutters else "the labelled boxes"
        notes.append(f"Readers got {crops}; the paper's got its own detector's crops.")
    if any("-mini" in entry.model for entry in result.entries):
        notes.append("A -mini is not the paper's model, so it has no published row.")
    if result.redacted:
        notes.append("This copy is redacted, and no longer says where splits were cut or limited.")
    if not result.complete:
        notes.append("The run was cut short, so models and seeds may be missing.")
    return notes + [f"{each.name}: {note}" for each in result.datasets for note in each.notes]
