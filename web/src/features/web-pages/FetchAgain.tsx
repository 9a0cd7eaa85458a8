import { RefreshCw } from "lucide-react";
import { ActionButton } from "@/components/ActionButton";
import { notifyDone } from "@/lib/notify";
import { useProject } from "@/shell/session";
import { replacePage, type Source } from "./pages";

export default function FetchAgain({ source }: { source: Source }) {
  const { projectId, canEdit } = useProject();
  if (!canEdit || source.type !== "url" || source.live) return null;
  const fetchNow = async () =>
    notifyDone((await replacePage(projectId, source, {})) ?? "The page's new text is searchable.");
  return (
    <ActionButton leftSection={<RefreshCw />} run={fetchNow}>
      Fetch now
    </ActionButton>
  );
}
