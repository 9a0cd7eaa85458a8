import { api, dataOf, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";

export type Integration = Schemas["IntegrationView"];
type Changes = Omit<Schemas["IntegrationChanges"], "baseVersion">;

export const KINDS = { mcp: "MCP server", webhook: "Webhook" };

export const EVENTS: Record<Schemas["WebhookEvent"], string> = {
  "conversation.started": "Before a conversation's first answer",
  "conversation.answered": "After each answer",
};

export const at = (projectId: string, id: string) => ({ params: { path: { projectId, id } } });

export function useIntegrations(projectId: string) {
  return useApi("get", "/project/{projectId}/integrations", { params: { path: { projectId } } });
}

export function save(projectId: string, { id, name, version }: Integration, changes: Changes) {
  const options = { ...at(projectId, id), body: { ...changes, baseVersion: version } };
  const write = api.PUT("/project/{projectId}/integrations/{id}", options);
  return reported("integration.updated", name, write);
}

/** Resolves to what went wrong, if anything did. */
export async function check(projectId: string, id: string) {
  const checking = api.POST("/project/{projectId}/integrations/{id}/check", at(projectId, id));
  return (await dataOf(checking)).lastCall?.error;
}
