"""`fuse --search` for one device: the frontiers, and the ensemble that answers a question."""

from collections.abc import Sequence
from dataclasses import replace

from lprbench.analysis.answers import Planner, answers
from lprbench.analysis.choice import Choice, choose
from lprbench.analysis.costs import summed_ms
from lprbench.analysis.entry_pool import entry_pool
from lprbench.analysis.fusion import check_pool, ensemble_of, fuse_pool, timing_doubts
from lprbench.analysis.fusion_schema import Rates
from lprbench.analysis.limits import check_figures
from lprbench.analysis.lineup import Lineup
from lprbench.analysis.pool import Member, PlateSet, Pool
from lprbench.analysis.rating import Rater, selection_sets
from lprbench.analysis.search_schema import Answer, Question, Search
from lprbench.device.pipeline.text import fold
from lprbench.errors import InputError
from lprbench.results.schema import Result


def search_result(result: Result, question: Question | None = None) -> Search:
    return search_pool(entry_pool(result, question or Question()), question)


def search_pool(pool: Pool, question: Question | None = None) -> Search:
    question = question or Question()
    pool = prepare(pool, question)
    choice, (answer,) = ask([pool], question)
    field, (lineup,) = choice.field, choice.field.lineups
    planner, models = Planner(pool, lineup), pool.of(lineup.ranked)
    fusion = fuse_pool(models, strategy=question.strategy)
    summed = summed_ms(lineup.members)[field.plain.subsets]
    frontier = [
        ensemble_of("frontier", d.strategy, [lineup.members[v] for v in d.voters], planner.rates(d))
        for d in map(field.plain.design, field.plain.frontier(summed))
    ]
    fastest = field.candidates.frontier(field.candidates.latencies[:, 0])
    changes = {
        "folded": question.folded,
        "ensembles": [*fusion.ensembles, *frontier],
        "notes": [*pool.notes, *_caveats(models, lineup, answer, question)],
    }
    return Search(
        **dict(fusion) | changes,
        question=question,
        searched=[member.name for member in lineup.members],
        exhaustive=lineup.rows == lineup.ranked,
        ceiling=_ceiling(models),
        further_votes=field.further_votes,
        plans=[planner.plan(field.candidates.design(row)) for row in fastest],
        answer=answer,
    )


def prepare(pool: Pool, question: Question) -> Pool:
    """Checks that the pool can answer the question, and folds its texts if that asks for it."""
    check_pool(pool)
    check_figures(pool, question)
    if question.plates_per_frame != 1 and not pool.detectors:
        raise InputError(
            "--plates-per-frame needs a trained detector that was scored on scenes. "
            "Add one to the run, or leave the option out."
        )
    if all(len(p.missed) == len(p.truths) for p in selection_sets(pool.plate_sets)):
        raise InputError("The detector found none of the plates. Run without --detector.")
    return (
        replace(pool, plate_sets=list(map(_folded, pool.plate_sets))) if question.folded else pool
    )


def ask(pools: Sequence[Pool], question: Question) -> tuple[Choice, list[Answer]]:
    choice = choose([replace(p, plate_sets=selection_sets(p.plate_sets)) for p in pools], question)
    return choice, answers(pools, choice, question)


def _folded(plates: PlateSet) -> PlateSet:
    spellings = {text: fold(text) for row in (plates.truths, *plates.texts) for text in set(row)}
    truths, *texts = ([spellings[text] for text in row] for row in (plates.truths, *plates.texts))
    return replace(plates, truths=truths, texts=texts)


def _ceiling(pool: Pool) -> Rates:
    rater = Rater(pool.plate_sets, folded=False)
    return rater.rates({key: _count_any_right(plates) for key, plates in rater.needed.items()})


def _count_any_right(plates: PlateSet) -> int:
    return sum(truth in texts for truth, *texts in zip(plates.truths, *plates.texts, strict=True))


def _caveats(pool: Pool, lineup: Lineup, answer: Answer, question: Question) -> list[str]:
    detector = answer.detector
    parts: list[Member] = [*pool.members, *answer.members, *filter(None, [detector])]
    caveats = timing_doubts(list({part.name: part for part in parts}.values()))
    if lineup.rows != lineup.ranked:
        caveats.append(
            f"The search is exhaustive up to {len(lineup.rows)} models. A heuristic chose that "
            f"many of these {len(pool.members)} by their own speed and accuracy, so a better "
            "ensemble may exist."
        )
    if answer.evidence.method != "validation":
        remedy = (
            "Only the answer's own rate is cross-validated, and so free of that."
            if answer.evidence.method
            else "They are too few to cross-validate."
        )
        caveats.append(
            "There are only test plates to choose on, so the frontiers were chosen on plates they "
            f"are scored on, which flatters them. {remedy}"
        )
    if detector and detector.chosen_on == "test":
        caveats.append("The detector was chosen on test scenes, which flatters its recall.")
    if pool.redacted and not question.strategy:
        caveats.append("The result is redacted, so the aligned vote could not be tried.")
    if len(answer.members) > 1 and answer.rule.member_threads > 1:
        caveats.append(
            f"The members were timed on {answer.rule.member_threads} threads each. Several thread "
            "pools in one process slow each other, so the ensemble may be slower than predicted. "
            "Members timed with --threads 1 run side by side instead."
        )
    return caveats
