import { useApi, type Schemas } from "@/api/client";

export type Agent = Schemas["AgentView"];
export type AgentProps = { agent: Agent };

/** The options of a call about one agent, or with `number` about one of its revisions. */
export function at<More extends object>(agent: Agent, more = {} as More) {
  return { params: { path: { projectId: agent.projectId, agentId: agent.id, ...more } } };
}

export function useApprovalRequired(projectId: string) {
  const options = { params: { path: { projectId } } };
  return useApi("get", "/project/{projectId}/approvals/requirement", options).data?.required;
}
