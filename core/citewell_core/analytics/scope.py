"""The turns that a caller's selection covers. Every figure starts from here."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, and_

from citewell_core.agents.access import require_agent
from citewell_core.agents.records import AgentTurn
from citewell_core.agents.turns import TEST_CHANNEL, reviewable
from citewell_core.analytics.schemas import Selection
from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole


@dataclass(frozen=True, slots=True)
class Scope:
    first_day: date
    last_day: date
    zone: ZoneInfo
    turns: ColumnElement[bool]
    """A condition on `AgentTurn`."""


def midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone)


def require_scope(ctx: Context, project_id: str, selection: Selection) -> Scope:
    """A conversation that drew on a source hidden from the caller is in no figure at all."""
    require_project(ctx, project_id, ProjectRole.EDITOR)
    zone = ZoneInfo(selection.time_zone)
    last_day = selection.until or now().astimezone(zone).date()
    first_day = last_day - timedelta(selection.days - 1)
    conditions = [
        reviewable(ctx, project_id),
        AgentTurn.channel != TEST_CHANNEL,
        AgentTurn.created_at >= midnight(first_day, zone),
        AgentTurn.created_at < midnight(last_day + timedelta(1), zone),
    ]
    if selection.agent_id:
        agent = require_agent(ctx, project_id, selection.agent_id)
        conditions.append(AgentTurn.agent_id == agent.id)
    if not selection.trials:
        conditions.append(~AgentTurn.trial)
    return Scope(first_day, last_day, zone, and_(*conditions))
