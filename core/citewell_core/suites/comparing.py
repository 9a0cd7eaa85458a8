"""Compares each question's rank and verdict with the last time that the same was measured."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, and_, select, tuple_

from citewell_core.context import Context
from citewell_core.suites.access import result_is_hidden
from citewell_core.suites.records import CaseResult, RunState, SuiteRun, Verdict

_SCORED = (Verdict.PASSED, Verdict.FAILED)


class Outcome(NamedTuple):
    done: bool = True
    searched: bool = False
    rank: int | None = None
    verdict: Verdict | None = None
    withheld: bool = False


Key = tuple[str, int]
"""A question's id and version: an edited question is compared with nothing."""
Outcomes = dict[Key, Outcome]
Reader = Callable[[SuiteRun], Outcomes]


def _outcomes_of(ctx: Context, run: SuiteRun) -> Outcomes:
    """Those that the caller may see."""
    rows = ctx.db.execute(
        select(
            CaseResult.case_id,
            CaseResult.version,
            CaseResult.done,
            CaseResult.source_ref,
            CaseResult.rank,
            CaseResult.verdict,
            result_is_hidden(ctx, run.suite, of_answer=True).label("withheld"),
        ).where(CaseResult.run_id == run.id, ~result_is_hidden(ctx, run.suite, of_answer=False))
    )
    return {
        (case_id, version): Outcome(
            done=done,
            searched=done and source_ref is not None,
            rank=rank,
            verdict=None if withheld else verdict,
            withheld=withheld,
        )
        for case_id, version, done, source_ref, rank, verdict, withheld in rows
    }


def outcome_reader(ctx: Context) -> Reader:
    """It reads each run once: in a list, most runs are also the next one's baseline."""
    return cache(partial(_outcomes_of, ctx))


def earlier_outcomes(ctx: Context, run: SuiteRun, read: Reader) -> Outcomes:
    """What the run's outcomes are compared with. A rank and a verdict may be from two runs."""
    # With fewer passages, ranks would drop out. Answers do not depend on that number.
    ranked = and_(SuiteRun.top_k == run.top_k, CaseResult.source_ref.is_not(None))
    ranks = _last(ctx, run, read, ranked, lambda each: each.searched)
    earlier = {key: Outcome(searched=True, rank=each.rank) for key, each in ranks}
    judged = and_(SuiteRun.judge, CaseResult.verdict.in_(_SCORED))
    for key, each in _last(ctx, run, read, judged, lambda each: each.verdict in _SCORED):
        earlier[key] = earlier.get(key, Outcome())._replace(verdict=each.verdict)
    return earlier


def what_got_worse(outcome: Outcome, earlier: Outcome | None) -> list[Literal["rank", "answer"]]:
    worse: list[Literal["rank", "answer"]] = []
    if earlier and outcome.done:
        if earlier.rank and (outcome.rank is None or outcome.rank > earlier.rank):
            worse.append("rank")
        if earlier.verdict is Verdict.PASSED and outcome.verdict is Verdict.FAILED:
            worse.append("answer")
    return worse


def _last(
    ctx: Context,
    run: SuiteRun,
    read: Reader,
    alike: ColumnElement[bool],
    is_measured: Callable[[Outcome], bool],
) -> Iterator[tuple[Key, Outcome]]:
    """Goes back through the runs that measured a question that is still wanted: mostly one."""
    wanted = {key for key, outcome in read(run).items() if is_measured(outcome)}
    finished = select(SuiteRun).filter_by(
        suite_id=run.suite_id, agent_id=run.agent_id, state=RunState.FINISHED
    )
    while wanted:
        of_wanted = tuple_(CaseResult.case_id, CaseResult.version).in_(wanted)
        measured = select(CaseResult.id).where(CaseResult.run_id == SuiteRun.id, alike, of_wanted)
        before = finished.where(SuiteRun.created_at < run.created_at, measured.exists())
        previous = ctx.db.scalar(before.order_by(SuiteRun.created_at.desc()).limit(1))
        if previous is None:
            return
        run = previous
        for key, outcome in read(run).items():
            if key in wanted and is_measured(outcome):
                wanted.remove(key)
                yield key, outcome
