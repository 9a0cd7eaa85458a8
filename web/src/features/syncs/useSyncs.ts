import { useApi } from "@/api/client";
import { useProject } from "@/shell/session";

export const SYNCS = "/project/{projectId}/syncs";

export function useSyncs(refetchInterval: number) {
  const params = { path: { projectId: useProject().projectId } };
  return useApi("get", SYNCS, { params }, { refetchInterval });
}
