import { Button } from "@mantine/core";
import { FolderSync, TriangleAlert } from "lucide-react";
import { Link } from "react-router";
import { useSession } from "@/shell/session";
import { useSyncs } from "./useSyncs";

const POLL_MS = 30_000;

export default function SyncsLink() {
  return useSession().me.user.isSuperuser ? <LinkButton /> : null;
}

function LinkButton() {
  const isWaiting = useSyncs(POLL_MS).data?.some(
    (sync) => sync.problem || sync.heldCount + sync.outdatedCount + sync.unconfirmedCount > 0,
  );
  const icon = isWaiting ? (
    <TriangleAlert role="img" aria-label="Needs attention" />
  ) : (
    <FolderSync />
  );
  return (
    <Button component={Link} to="/syncs" variant="default" leftSection={icon}>
      Synced folders
    </Button>
  );
}
