"""A search's frontier in the terminal."""

from rich.table import Table

from lprbench.analysis.search_schema import Plan, Search
from lprbench.report.cells import make_table, milliseconds, percent, three_digits
from lprbench.report.frontier_wording import listed_plans, rule_words


def frontier_table(search: Search) -> tuple[str, Table]:
    """The table with its heading."""
    listed = listed_plans(search)
    rows = [
        [
            f"{number}{'*' * (plan == search.answer.plan)}",
            _members(plan),
            rule_words(plan),
            percent(plan.selection_rate),
            percent(plan.recognition_rate),
            milliseconds(plan.predicted_ms),
            three_digits(plan.predicted_fps),
        ]
        for number, plan in listed
    ]
    place = f" on {search.platform.title}" if search.platform else ""
    some = f", {len(listed)} of {len(search.plans)}" if len(listed) < len(search.plans) else ""
    unit = ", for one plate's crop without the detector" if search.answer.detector else ""
    rate = "Folded" if search.folded else "Rate"
    return (
        f"The frontier{place} with early exit and cascades{some}{unit}",
        make_table(
            ["#", "Models in running order, with their share of plates", "Rule"],
            [f"{rate}\nchosen on", f"{rate}\ntest", "Predicted\nms", "Predicted\nFPS"],
            rows,
        ),
    )


def _members(plan: Plan) -> str:
    shares = plan.run_shares.items()
    return ", ".join(name if share == 1 else f"{name} {share:.0%}" for name, share in shares)
