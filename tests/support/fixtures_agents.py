import pytest

from citewell_core.context import acting_as


@pytest.fixture
def make_agent(installation, admin_id):
    """Returns the id of a new agent, whose revision 1 is published unless told otherwise."""
    from citewell_core.agents.editing import create_agent
    from citewell_core.agents.promotion import promote_revision
    from citewell_core.agents.schemas import AgentContent, Promotion

    def make(name="Helper", *, published=True, project_id="default", **content):
        with acting_as(installation, admin_id) as ctx:
            agent = create_agent(ctx, project_id, AgentContent(name=name, **content))
            if published:
                promote_revision(ctx, project_id, agent.id, 1, Promotion(to="published"))
            return agent.id

    return make


@pytest.fixture
def openai_of(api_url, token_of):
    """`openai_of(user_id)` is the official client, pointed at Citewell as that user."""
    from openai import OpenAI

    return lambda user_id: OpenAI(
        base_url=f"{api_url}/v1", api_key=token_of(user_id), max_retries=0
    )
