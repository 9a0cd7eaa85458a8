/** The configuration that MCP clients read, ready to paste. */
export function snippet(url: string, token: string, actingUser?: string) {
  const headers = { Authorization: `Bearer ${token}`, "X-Acting-User": actingUser };
  return JSON.stringify({ mcpServers: { citewell: { type: "http", url, headers } } }, null, 2);
}
