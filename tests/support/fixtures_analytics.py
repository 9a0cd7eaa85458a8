import pytest


@pytest.fixture
def past_turn(installation, admin_id):
    """Stores a turn as if an agent had answered it. `facts` are columns of `AgentTurn`."""
    from citewell_core.agents.records import AgentTurn, TurnSource
    from citewell_core.conversations.records import Conversation, Message

    def add(agent_id, question="Why?", *, cited=(), found=(), feedback=None, **facts):
        facts = {
            "user_id": admin_id,
            "project_id": "default",
            "revision": 1,
            "channel": "chat",
            "trial": False,
            "completed": True,
            "latency_ms": 500,
            "input_tokens": 100,
            "output_tokens": 10,
            **facts,
        }
        with installation.transaction() as db:

            def stored(record):
                db.add(record)
                db.flush()
                return record

            if "conversation_id" not in facts:
                new = Conversation(user_id=facts["user_id"], agent_id=agent_id, title=question)
                facts["conversation_id"] = stored(new).id
            conversation = db.get_one(Conversation, facts["conversation_id"])

            def say(**message):
                conversation.message_count += 1
                at = {"conversation_id": conversation.id, "number": conversation.message_count}
                return stored(Message(**at, **message)).id

            sources = [
                TurnSource(source_ref=ref, project_id=facts["project_id"], cited=ref in cited)
                for ref in (*cited, *found)
            ]
            turn = AgentTurn(
                question_id=say(role="user", text=question),
                answer_id=say(role="assistant", text="Because.", feedback=feedback),
                agent_id=agent_id,
                citation_count=len(cited),
                sources=sources,
                **facts,
            )
            return stored(turn)

    return add


@pytest.fixture
def evaluated(installation):
    """Stores a turn's result in the evaluation "Quality". With no values, it is an error."""
    from citewell_core.evaluations.records import Evaluation, EvaluationResult, EvaluationValue

    def add(turn, **values):
        filled = [
            EvaluationValue(
                position=position,
                group_name="Main",
                element=name,
                type={bool: "yes_no", int: "number", str: "choice"}[type(value)],
                **{"text": value} if isinstance(value, str) else {"number": float(value)},
            )
            for position, (name, value) in enumerate(values.items())
        ]
        with installation.transaction() as db:
            db.merge(Evaluation(id="quality", project_id="default", name="Quality"))
            db.flush()
            db.add(
                EvaluationResult(
                    evaluation_id="quality",
                    revision=1,
                    question_id=turn.question_id,
                    conversation_id=turn.conversation_id,
                    state="done" if values else "error",
                    values=filled,
                )
            )

    return add
