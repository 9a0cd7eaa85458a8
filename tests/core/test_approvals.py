from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from citewell_core.agents import editing
from citewell_core.agents.promotion import promote_revision
from citewell_core.agents.reading import get_agent
from citewell_core.agents.schemas import AgentChanges, CloneRequest, Promotion
from citewell_core.approvals import deciding
from citewell_core.approvals.reading import get_approval, list_todo
from citewell_core.approvals.requirement import Requirement, set_requirement
from citewell_core.approvals.schemas import NewApproval, Remark, Transfer
from citewell_core.context import acting_as
from citewell_core.errors import Conflict, Denied, Invalid
from citewell_core.projects.records import Member

PUBLISH = Promotion(to="published")


@pytest.fixture
def team(installation, make_user, make_agent, admin_id):
    """Ann has asked to publish revision 2. `team.ann(service, *args)` is one transaction."""
    ids = {name: make_user(name, "editor") for name in ("ann", "bob", "cy")}
    ids |= {"vera": make_user("vera"), "admin": admin_id}

    def caller(user_id):
        def call(service, *arguments):
            with acting_as(installation, user_id) as ctx:
                return service(ctx, "default", *arguments)

        return call

    team = SimpleNamespace(ids=ids, **{name: caller(id_) for name, id_ in ids.items()})
    team.agent = make_agent()
    team.admin(set_requirement, Requirement(required=True))
    team.ann(editing.update_agent, team.agent, AgentChanges(base_revision=1, purpose="Reviewed"))
    new = NewApproval(agent_id=team.agent, revision=2)
    team.request = team.ann(deciding.request_publication, new).id
    return team


def test_approval_publishes_exactly_the_revision_that_was_asked_for(team):
    team.ann(editing.update_agent, team.agent, AgentChanges(base_revision=2, purpose="Slipped in"))
    (field,) = team.bob(get_approval, team.request).diff.fields
    assert [line.text for line in field.lines] == ["Reviewed"]

    team.bob(deciding.approve, team.request, Remark(comment="Fine"))

    assert team.vera(get_agent, team.agent).purpose == "Reviewed"
    steps = team.ann(get_approval, team.request).steps
    assert [(step.action, step.by) for step in steps] == [("requested", "ann"), ("approved", "bob")]


def test_nobody_decides_their_own_request(team):
    copy = team.admin(editing.clone_agent, team.agent, CloneRequest())
    own = team.admin(deciding.request_publication, NewApproval(agent_id=copy.id, revision=1))
    for caller, request in ((team.ann, team.request), (team.admin, own.id), (team.vera, own.id)):
        with pytest.raises(Denied):
            caller(deciding.approve, request, Remark())
    for name in ("ann", "vera", "nobody"):
        with pytest.raises(Invalid):
            team.bob(deciding.transfer, team.request, Transfer(reviewer=name))


def test_nobody_decides_on_what_they_wrote_whoever_asks(team):
    team.cy(editing.update_agent, team.agent, AgentChanges(base_revision=2, guardrails="Undone"))
    team.bob(editing.revert_agent, team.agent, 2)
    with pytest.raises(Invalid, match="ann wrote some"):
        team.bob(
            deciding.request_publication,
            NewApproval(agent_id=team.agent, revision=4, reviewer="ann"),
        )
    new = NewApproval(agent_id=team.agent, revision=4)
    request = team.admin(deciding.request_publication, new).id

    for author in (team.ann, team.bob):
        assert not author(get_approval, request).can_decide
        with pytest.raises(Denied, match="they wrote"):
            author(deciding.approve, request, Remark())
    assert team.cy(deciding.approve, request, Remark()).state == "approved"


def test_the_requirement_cannot_be_dodged(team):
    with pytest.raises(Denied):
        team.ann(set_requirement, Requirement(required=False))
    assert team.ann(editing.revert_agent, team.agent, 2).published == 1
    copy = team.ann(editing.clone_agent, team.agent, CloneRequest())
    assert copy.published is None
    for agent_id, number in ((team.agent, 2), (team.agent, 3), (copy.id, 1)):
        with pytest.raises(Denied, match="only by approval"):
            team.admin(promote_revision, agent_id, number, PUBLISH)


@pytest.mark.parametrize(("number", "to"), [(3, "preview"), (2, "archived"), (1, "archived")])
def test_a_request_is_withdrawn_once_its_diff_no_longer_holds(team, number, to):
    team.ann(editing.update_agent, team.agent, AgentChanges(base_revision=2, purpose="Later"))
    team.ann(promote_revision, team.agent, number, Promotion(to=to))
    with pytest.raises(Conflict, match="withdrawn"):
        team.bob(deciding.approve, team.request, Remark())


def test_a_transferred_request_waits_for_its_reviewer_while_they_are_an_editor(team, installation):
    def todo(name):
        with acting_as(installation, team.ids[name]) as ctx:
            return len(list_todo(ctx))

    assert [*map(todo, ("ann", "bob", "cy", "vera"))] == [0, 1, 1, 0]
    team.bob(deciding.transfer, team.request, Transfer(reviewer="Cy"))
    assert [*map(todo, ("bob", "cy"))] == [0, 1]
    with pytest.raises(Denied, match="waits for cy"):
        team.bob(deciding.reject, team.request, Remark())

    with installation.transaction() as db:
        db.delete(db.get(Member, ("default", team.ids["cy"])))
    assert [*map(todo, ("bob", "cy"))] == [1, 0]


def test_a_rejected_revision_can_be_requested_again_but_not_twice(team):
    again = NewApproval(agent_id=team.agent, revision=2)
    with pytest.raises(Conflict, match="already waits"):
        team.ann(deciding.request_publication, again)
    with pytest.raises(Denied):
        team.bob(deciding.withdraw, team.request, Remark())
    team.bob(deciding.reject, team.request, Remark())
    assert team.ann(get_agent, team.agent).published == 1
    assert team.ann(deciding.request_publication, again).state == "pending"


def test_of_two_decisions_at_once_only_one_counts(team):
    with ThreadPoolExecutor() as pool:
        approval = pool.submit(team.bob, deciding.approve, team.request, Remark())
        rejection = pool.submit(team.cy, deciding.reject, team.request, Remark())
    (error,) = filter(None, (approval.exception(), rejection.exception()))
    assert isinstance(error, Conflict)
    assert team.ann(get_agent, team.agent).published == (1 if approval.exception() else 2)
