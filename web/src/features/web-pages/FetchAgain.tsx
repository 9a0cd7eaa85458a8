import { Button } from "@mantine/core";
import { RefreshCw } from "lucide-react";
import { useAction } from "@/api/actions";
import { useProject } from "@/shell/session";
import { replacePage, type Source } from "./pages";

export default function FetchAgain({ source }: { source: Source }) {
  const { projectId, canEdit } = useProject();
  const fetching = useAction(() => replacePage(projectId, source, {}));
  if (!canEdit || source.type !== "url" || source.live) return null;
  return (
    <Button
      variant="default"
      leftSection={<RefreshCw />}
      loading={fetching.isPending}
      onClick={() => fetching.mutate()}
    >
      Fetch now
    </Button>
  );
}
