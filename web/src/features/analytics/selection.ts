import type { Schemas } from "@/api/client";
import { useUrlState } from "@/lib/useUrlState";
import { useProject } from "@/shell/session";

export type Overview = Schemas["Overview"];

/** What the address selects, as the parameters of every analytics call. */
export function useSelection() {
  const { projectId } = useProject();
  const [params] = useUrlState();
  const agentId = params.get("agent");
  const query = {
    ...(agentId && { agentId }),
    days: Number(params.get("days")) || 30,
    trials: params.has("trials"),
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  return { path: { projectId }, query };
}
