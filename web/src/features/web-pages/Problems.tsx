import { Alert } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useApi } from "@/api/client";
import { Named } from "@/components/values";
import { FOLLOWS_INGESTIONS } from "@/features/knowledge/progress";
import { useProject } from "@/shell/session";

const SHOWN = 5;

/** Pages and synced files that are not current, which a long list would hide. */
export default function Problems() {
  const path = { projectId: useProject().projectId };
  const params = { path, query: { withProblem: true, limit: SHOWN } };
  const { data = [] } = useApi(
    "get",
    "/project/{projectId}/knowledgeSpecifications",
    { params },
    FOLLOWS_INGESTIONS,
  );
  if (data.length === 0) return null;
  return (
    <Alert color="yellow" icon={<TriangleAlert />} title="Sources that need attention">
      {data.map(({ ref, name, problem }) => (
        <Named key={ref} name={name} note={problem} to={`/knowledge/${ref}`} />
      ))}
    </Alert>
  );
}
