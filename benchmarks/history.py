"""The records of a team that has used Citewell for a while. Size 1 is a usual team.

Whatever a route names by id is the first of its kind, "agent0" or "run0", and grows with the size.
"""

import random
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from seeding import FOLDERS, Corpus, add_rows
from sqlalchemy import update
from sqlalchemy.orm import Session

from citewell_core.agents.records import Agent, AgentRevision, AgentTurn, TurnSource
from citewell_core.approvals.records import Approval, ApprovalStep
from citewell_core.conversations.records import Conversation, Message, ToolInvocation
from citewell_core.database import Record, now
from citewell_core.evaluations import records as evaluations
from citewell_core.gateway.records import McpCredential
from citewell_core.integrations.records import Integration, IntegrationCall
from citewell_core.logs.records import LoginEntry, OperationEntry
from citewell_core.people.records import Department, Role, User, UserRole
from citewell_core.projects.records import Account, Invitation, Member, Project
from citewell_core.sources.records import Reader, Restriction, Source
from citewell_core.suites import records as suites
from citewell_core.sync.records import Sync

SOURCES, USERS, AGENTS, TURNS, LOG_ENTRIES = 1000, 200, 10, 5000, 10_000
TURNS_PER_CONVERSATION, SOURCES_PER_TURN = 5, 4
EDITOR = "user0"
"""No superuser, and shut out of some sources, so that every permission rule has work to do."""

_DEFAULT = {"project_id": "default"}


class History:
    def __init__(self, db: Session, corpus: Corpus, refs: list[str], size: int) -> None:
        self._db, self._corpus, self._refs, self._size = db, corpus, refs, size
        self._random, self._now = random.Random(0), now()

    def write(self) -> None:
        self._people()
        self._sources()
        self._agents()
        self._conversations()
        self._evaluations()
        self._suites()
        self._logs()

    def _add(self, record: type[Record], usual: int, row: Callable[[int], dict], **same) -> None:
        add_rows(self._db, record, (same | row(n) for n in range(usual * self._size)))

    def _one_of(self, kind: str, usual: int, number: int) -> str:
        return f"{kind}{number % (usual * self._size)}"

    def _moment(self, number: int, usual: int) -> dict:
        """Evenly over the last four weeks."""
        return {"created_at": self._now - timedelta(28 - 28 * number / (usual * self._size))}

    def _people(self) -> None:
        add, user = self._add, partial(self._one_of, "user", USERS)
        parent = lambda n: f"department{n // 5}" if n else None  # noqa: E731
        add(Department, 20, lambda n: _named("department", n) | {"parent_id": parent(n)})
        add(Role, 5, partial(_named, "role"))
        add(Account, 2, partial(_named, "account"))
        add(Project, 10, partial(_named, "project"))
        add(
            User,
            USERS,
            lambda n: (
                {"id": user(n), "username": user(n), "display_name": f"User {n}"}
                | {"department_id": self._one_of("department", 20, n)}
            ),
        )
        add(UserRole, USERS, lambda n: {"user_id": user(n)}, role_id="member")
        add(UserRole, USERS, lambda n: {"user_id": user(n), "role_id": self._one_of("role", 5, n)})
        add(Member, USERS, lambda n: {"user_id": user(n)}, role="editor", **_DEFAULT)
        add(Member, 10, lambda n: {"project_id": f"project{n}"}, user_id=EDITOR, role="owner")
        invited = {"role": "viewer", "invited_by": EDITOR, "expires_at": now() + timedelta(1)}
        add(Invitation, 10, lambda n: {"token_hash": f"{n}"}, **invited, **_DEFAULT)
        add(McpCredential, 3, lambda n: {"name": f"{n}", "token_hash": f"{n}", "act_as": [user(n)]})

    def _sources(self) -> None:
        add, refs = self._add, self._refs
        add(Restriction, 20, lambda n: {"id": f"{n}", "source_ref": refs[-1 - n]}, **_DEFAULT)
        add(Reader, 20, lambda n: {"restriction_id": f"{n}", "principal": f"user:user{n}"})
        add_rows(self._db, Restriction, [{"id": "f", "folder": f"/{FOLDERS - 1}/"} | _DEFAULT])
        add_rows(self._db, Reader, [{"restriction_id": "f", "principal": "role:role1"}])
        trashed = update(Source).where(Source.ref.in_(refs[100 : 100 + 20 * self._size]))
        self._db.execute(trashed.values(state="trashed", removed_at=now()))
        add(Sync, 2, lambda n: {"folder": f"/srv/{n}", "user_id": EDITOR}, **_DEFAULT)

    def _agents(self) -> None:
        add = self._add
        add(Agent, AGENTS, lambda n: {"id": f"agent{n}", "handle": f"a{n}"}, latest=10, **_DEFAULT)
        add(
            AgentRevision,
            10 * AGENTS,
            lambda n: (
                {"agent_id": f"agent{n // 10}", "number": n % 10 + 1}
                | {"state": {8: "published", 9: "draft"}.get(n % 10, "archived")}
                | {"name": f"Agent {n // 10}", "instructions": self._corpus.text(2)}
            ),
            created_by=EDITOR,
        )
        add(
            Approval,
            20,
            lambda n: (
                {"id": f"approval{n}", "agent_id": self._one_of("agent", AGENTS, n)}
                | {"state": "approved" if n % 4 else "pending", "requester_id": f"user{n + 1}"}
            ),
            revision=10,
        )
        add(ApprovalStep, 20, lambda n: {"approval_id": f"approval{n}"}, action="requested")
        hook = {"kind": "webhook", "url": "https://hooks.invalid/", "changed_in": {}}
        add(Integration, 3, partial(_named, "integration"), **hook, **_DEFAULT)
        add(IntegrationCall, 500, partial(self._moment, usual=500), integration_id="integration0")

    def _conversations(self) -> None:
        def parties(turn: int) -> dict:
            number = turn // TURNS_PER_CONVERSATION
            user = EDITOR if number % 20 == 0 else self._one_of("user", USERS, number)
            return {"user_id": user, "agent_id": f"agent{number % AGENTS}"}

        def place(turn: int) -> dict:
            conversation = f"conversation{turn // TURNS_PER_CONVERSATION}"
            return {"conversation_id": conversation, **self._moment(turn, TURNS)}

        def message(kind: str, offset: int, turn: int) -> dict:
            number = turn % TURNS_PER_CONVERSATION * 2 + offset
            return {"id": f"{kind}{turn}", "number": number, **place(turn)}

        def read(number: int) -> dict:
            turn, rank = divmod(number, SOURCES_PER_TURN)
            # Most conversations keep to sources that the editor may read.
            ref = self._refs[(turn // TURNS_PER_CONVERSATION * 7 + rank) % len(self._refs)]
            return {"question_id": f"question{turn}", "source_ref": ref, "cited": not rank}

        add, answer = self._add, self._corpus.text()
        add(
            Conversation,
            TURNS // TURNS_PER_CONVERSATION,
            lambda n: {"id": f"conversation{n}", **parties(n * TURNS_PER_CONVERSATION)},
            title="A conversation",
            message_count=2 * TURNS_PER_CONVERSATION,
        )
        add(Message, TURNS, partial(message, "question", 1), role="user", text="Why is that?")
        add(
            Message,
            TURNS,
            lambda n: message("answer", 2, n) | {"feedback": None if n % 10 else "up"},
            role="assistant",
            text=answer,
        )
        add(
            AgentTurn,
            TURNS,
            lambda n: (
                {"question_id": f"question{n}", "answer_id": f"answer{n}"}
                | {"latency_ms": self._random.randrange(500, 9000), "citation_count": n % 8}
                | parties(n)
                | place(n)
            ),
            **{"revision": 9, "channel": "chat", "completed": True, **_DEFAULT},
        )
        add(TurnSource, TURNS * SOURCES_PER_TURN, read, **_DEFAULT)

    def _evaluations(self) -> None:
        add, first = self._add, {"evaluation_id": "evaluation0"}
        groups = [{"name": "Main", "elements": [{"name": "Helpful", "type": "yes_no"}]}]
        add(evaluations.Evaluation, 2, partial(_named, "evaluation"), active=1, **_DEFAULT)
        add(
            evaluations.EvaluationRevision,
            2,
            lambda n: {"evaluation_id": f"evaluation{n}", "name": f"evaluation {n}"},
            number=1,
            scope="turn",
            groups=groups,
        )
        add(
            evaluations.EvaluationResult,
            TURNS,
            lambda n: (
                {"id": f"result{n}", "question_id": f"question{n}", **self._moment(n, TURNS)}
                | {"conversation_id": f"conversation{n // TURNS_PER_CONVERSATION}"}
            ),
            **{"revision": 1, "state": "done", **first},
        )
        add(
            evaluations.EvaluationValue,
            TURNS,
            lambda n: {"result_id": f"result{n}", "number": n % 2},
            position=0,
            group_name="Main",
            element="Helpful",
            type="yes_no",
        )

    def _suites(self) -> None:
        add, cases, runs = self._add, 50 * self._size, 10

        def case(number: int) -> dict:
            number %= cases
            return {"number": number, "question": f"{number}?", "source_ref": self._refs[number]}

        def origin(kind: str, number: int) -> dict:
            return {f"{kind}_id": f"{kind}{number}", "source_ref": case(number)["source_ref"]}

        add(suites.Suite, 2, partial(_named, "suite"), agent_id="agent0", **_DEFAULT)
        add(suites.Case, 50, lambda n: {"id": f"case{n}", **case(n)}, suite_id="suite0")
        add(suites.CaseOrigin, 50, partial(origin, "case"))
        add(
            suites.SuiteRun,
            runs,
            lambda n: {"id": f"run{n}", "dagster_run_id": f"{n}", "suite_id": f"suite{n // runs}"},
            agent_id="agent0",
            revision=9,
            top_k=5,
            state="finished",
        )
        add(
            suites.CaseResult,
            50 * runs,
            lambda n: (
                {"id": f"result{n}", "run_id": f"run{n // cases}", **case(n)}
                | {"case_id": f"case{n % cases}", "rank": n % 3 + 1}
            ),
            done=True,
            verdict="passed",
            answer=self._corpus.text(),
        )
        add(suites.ResultOrigin, 50 * runs, partial(origin, "result"))

    def _logs(self) -> None:
        def entry(number: int) -> dict:
            user = self._one_of("user", USERS, number)
            return {"user_id": user, "username": user, **self._moment(number, LOG_ENTRIES)}

        self._add(LoginEntry, LOG_ENTRIES, entry, method="password")
        self._add(OperationEntry, LOG_ENTRIES, entry, method="PUT", arguments={})
        self._add(ToolInvocation, LOG_ENTRIES, entry, status="success", arguments={})


def _named(kind: str, number: int) -> dict:
    return {"id": f"{kind}{number}", "name": f"{kind} {number}"}
