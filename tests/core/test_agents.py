import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell_core.agents import diffs, editing, reading
from citewell_core.agents.access import revision_at
from citewell_core.agents.promotion import promote_revision
from citewell_core.agents.references import refs_in, repair, spell_out
from citewell_core.agents.schemas import AgentChanges, CloneRequest, Promotion
from citewell_core.context import acting_as
from citewell_core.errors import Conflict, Denied, NotFound
from citewell_core.schema import Paging

REF = "0123456789abcdef"


def edit(ctx, agent_id, base, **changes):
    changes = AgentChanges(base_revision=base, **changes)
    return editing.update_agent(ctx, "default", agent_id, changes)


def states(ctx, agent_id):
    revisions = reading.list_revisions(ctx, "default", agent_id, Paging()).items
    return [revision.state for revision in reversed(revisions)]


@pytest.mark.parametrize(
    "typed",
    [
        "@knowledge:{};",
        "@knowledge:{}",
        "@Knowledge: {}",
        "@knowledge:{{{}}};",
        "@knowledge:{{{}}}",
    ],
)
def test_a_reference_is_repaired(typed):
    assert repair(f"See {typed.format(REF.upper())}, first.") == f"See @knowledge:{REF};, first."


@given(
    st.lists(st.sampled_from(["@knowledge:", REF, ";", " ", "x", "{", "}", ".", "\n"])).map("".join)
)
def test_repairing_twice_changes_nothing_and_every_reference_is_whole(text):
    repaired = repair(text)
    assert repair(repaired) == repaired
    assert all(f"@knowledge:{ref};" in repaired for ref in refs_in(repaired))


def test_revisions_move_from_draft_to_archived(make_agent, as_admin):
    agent_id = make_agent(instructions="Be brief.\nBe kind.")
    with as_admin() as ctx:
        edit(ctx, agent_id, 1, instructions="Be brief.\nBe formal.")
        promote_revision(ctx, "default", agent_id, 2, Promotion(to="preview"))
        edit(ctx, agent_id, 2, purpose="One")
        edit(ctx, agent_id, 3, purpose="Two")
        assert edit(ctx, agent_id, 4, purpose="Two").latest == 4
        assert states(ctx, agent_id) == ["published", "preview", "archived", "draft"]
        diff = diffs.diff_revisions(ctx, "default", agent_id, 1, 2)
        assert diffs.as_text(diff) == "instructions:\n- Be kind.\n+ Be formal."

        promote_revision(ctx, "default", agent_id, 2, Promotion(to="published"))
        with pytest.raises(Conflict, match="already archived"):
            promote_revision(ctx, "default", agent_id, 1, Promotion(to="published"))
        editing.revert_agent(ctx, "default", agent_id, 1)
        assert states(ctx, agent_id) == ["archived", "published", "archived", "archived", "draft"]
        assert diffs.diff_revisions(ctx, "default", agent_id, 1, 5).fields == []
        assert revision_at(ctx, agent_id).number == 2


def test_an_unpublished_agent_can_be_published_again(make_agent, as_admin):
    agent_id = make_agent()
    with as_admin() as ctx:
        agent = promote_revision(ctx, "default", agent_id, 1, Promotion(to="archived"))
        assert (agent.published, agent.latest) == (None, 2)
        assert states(ctx, agent_id) == ["archived", "draft"]


def test_a_stale_edit_is_refused_with_what_changed(make_agent, make_user, installation, as_admin):
    agent_id = make_agent()
    with acting_as(installation, make_user("ann", "editor")) as ctx:
        edit(ctx, agent_id, 1, guardrails="No prices.")
    stale = pytest.raises(Conflict, match=r"Ann has since saved revision 2\. Changed: guardrails")
    with stale, as_admin() as ctx:
        edit(ctx, agent_id, 1, guardrails="No names.")
    with as_admin() as ctx:
        assert reading.get_revision(ctx, "default", agent_id).content.guardrails == "No prices."


def test_viewers_see_only_what_is_published(make_agent, make_user, installation, as_admin):
    public, secret = make_agent("Public"), make_agent("Secret", published=False)
    with as_admin() as ctx:
        edit(ctx, public, 1, name="Renamed")
    with acting_as(installation, make_user("vera")) as ctx:
        (agent,) = reading.list_agents(ctx, "default")
        assert (agent.name, agent.latest) == ("Public", None)
        with pytest.raises(NotFound):
            revision_at(ctx, f"{secret}:draft")
        for which in ("draft", "preview", "1", "2", ""):
            with pytest.raises(Denied):
                revision_at(ctx, f"{public}:{which}")
        with pytest.raises(Denied):
            reading.get_revision(ctx, "default", public, 1)


def test_a_hidden_reference_looks_like_a_broken_one(
    make_agent, make_user, upload, installation, admin_id
):
    hidden = upload("layoffs.txt", "Soon.", readers=[f"user:{admin_id}"])
    shown = upload("menu.txt", "Soup.")
    agent_id = make_agent(instructions=f"@knowledge:{hidden} @knowledge:{REF} @knowledge:{shown}")
    with acting_as(installation, make_user("ed", "editor")) as ctx:
        revision = reading.get_revision(ctx, "default", agent_id)
        assert [each.name for each in revision.references] == [None, None, "menu.txt"]
        whole = diffs.as_text(diffs.diff_revisions(ctx, "default", agent_id, None, 1))
    assert "menu.txt" in whole
    assert "layoffs" not in whole
    with acting_as(installation, admin_id) as ctx:
        assert spell_out(ctx, revision_at(ctx, agent_id)) == (
            f"the source (ref {hidden}) an unavailable source the source 'menu.txt' (ref {shown})"
        )


def test_each_agent_keeps_a_model_name_of_its_own(make_agent, make_project, as_admin):
    first = make_agent("Café: Help!")
    make_agent("人事")
    make_agent("Café: Help!", project_id=make_project("sales"))
    with as_admin() as ctx:
        copy = editing.clone_agent(ctx, "default", first, CloneRequest(name="Cafe help"))
        assert (copy.model, copy.published) == ("cafe-help-2", None)
        assert edit(ctx, first, 1, name="Other").model == "cafe-help"
        assert reading.list_agents(ctx, "default")[-1].model == "agent"
        assert reading.list_agents(ctx, "sales")[0].model == "cafe-help.sales"
        with pytest.raises(NotFound):
            reading.get_agent(ctx, "sales", first)
