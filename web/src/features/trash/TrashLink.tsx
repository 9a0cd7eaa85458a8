import { Button } from "@mantine/core";
import { ArchiveRestore } from "lucide-react";
import { Link } from "react-router";
import { useApi } from "@/api/client";
import { FOLLOWS_INGESTIONS } from "@/features/knowledge/progress";
import { useProject } from "@/shell/session";

export default function TrashLink() {
  const params = { path: { projectId: useProject().projectId }, query: { limit: 1 } };
  const total = useApi("get", "/project/{projectId}/trash", { params }, FOLLOWS_INGESTIONS).data
    ?.total;
  if (!total) return null;
  return (
    <Button component={Link} to="/trash" variant="default" leftSection={<ArchiveRestore />}>
      Trash ({total.toLocaleString()})
    </Button>
  );
}
