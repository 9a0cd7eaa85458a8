"""Who may come through the MCP gateway, and the upload links that it hands out."""
