"""Outside services that agents reach: MCP servers and webhooks."""
