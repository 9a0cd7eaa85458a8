import { RefreshCw } from "lucide-react";
import { ActionButton } from "@/components/ActionButton";
import { useProject } from "@/shell/session";
import { replacePage, type Source } from "./pages";

export default function FetchAgain({ source }: { source: Source }) {
  const { projectId, canEdit } = useProject();
  if (!canEdit || source.type !== "url" || source.live) return null;
  return (
    <ActionButton leftSection={<RefreshCw />} run={() => replacePage(projectId, source, {})}>
      Fetch now
    </ActionButton>
  );
}
