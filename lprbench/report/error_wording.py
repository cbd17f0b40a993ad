"""What the tables, charts and gallery of an error analysis write in the same way."""

from lprbench.analysis.error_schema import ErrorAnalysis, Subject
from lprbench.report.cells import percent
from lprbench.report.table import Number, number

# The sign for the empty set would pass for a zero.
GAP = "_"


def basis(analysis: ErrorAnalysis) -> str:
    plates = "test plates" if analysis.split == "test" else "validation plates"
    return f"{plates}, with O as 0 and I as 1" if analysis.folded else plates


def form_of(subject: Subject) -> str:
    return f"{subject.runtime} {subject.precision}"


def count(value: int | None) -> Number:
    return number(value, "{:,}".format)


def rate(value: float | None) -> Number:
    return number(value, percent)


def share(part: int, whole: int) -> Number:
    return rate(part / whole if whole else None)
