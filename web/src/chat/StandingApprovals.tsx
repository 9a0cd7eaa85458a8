import { Alert, Button, Group } from "@mantine/core";
import { ShieldCheck } from "lucide-react";
import { useStore } from "@/lib/Store";
import type { Chat } from "./Chat";

/** What runs unasked in the open conversation, for as long as anything does. */
export function StandingApprovals({ chat }: { chat: Chat }) {
  const standing = useStore(chat, "approvals")[useStore(chat, "conversationId") ?? ""];
  const what = standing?.allTasks
    ? "all changes, except dangerous ones and permissions"
    : Object.values(standing?.tools ?? {}).join(", ");
  if (!what) return null;
  return (
    <Alert color="yellow" icon={<ShieldCheck />} p="xs" role="status">
      <Group justify="space-between" gap="xs">
        Allowed without asking in this conversation: {what}.
        <Button variant="default" size="compact-xs" onClick={() => chat.emit("approvals.end", {})}>
          Ask me again
        </Button>
      </Group>
    </Alert>
  );
}
