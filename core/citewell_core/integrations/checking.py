"""Tries an integration out."""

from citewell_core.context import Context
from citewell_core.errors import CitewellError
from citewell_core.integrations.calls import Call
from citewell_core.integrations.managing import get_integration, require_integration, save_changes
from citewell_core.integrations.notices import Notice
from citewell_core.integrations.outside_tools import discover_tools
from citewell_core.integrations.records import IntegrationKind
from citewell_core.integrations.schemas import IntegrationView
from citewell_core.integrations.webhooks import post


def check_integration(ctx: Context, project_id: str, integration_id: str) -> IntegrationView:
    """Lists a server's tools anew, or sends a webhook a test. `last_call` tells how it went."""
    integration = require_integration(ctx, project_id, integration_id)
    call, found = Call(ctx.installation, integration.id, ctx.actor.id, "check"), {}
    try:
        if integration.kind is IntegrationKind.MCP:
            found = discover_tools(ctx.installation, integration)
        else:
            post(ctx.installation, integration, Notice("webhook.test", {"projectId": project_id}))
    except CitewellError as failure:
        call.error = str(failure)
    save_changes(ctx, integration, found)
    call.add_to(ctx.db)
    return get_integration(ctx, project_id, integration_id)
