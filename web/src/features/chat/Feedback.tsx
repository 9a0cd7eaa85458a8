import { ThumbsDown, ThumbsUp } from "lucide-react";
import { api } from "@/api/client";
import { IconButton } from "@/components/IconButton";
import { notifyFailed } from "@/lib/notify";
import type { SlotProps } from "@/shell/feature";

const CHOICES = [
  ["up", ThumbsUp, "Good answer"],
  ["down", ThumbsDown, "Bad answer"],
] as const;

export default function Feedback({ chat, message }: SlotProps["messageActions"]) {
  const { id } = message;
  const give = (feedback: "up" | "down" | null) =>
    api
      .PUT("/ai/messages/{messageId}/feedback", {
        params: { path: { messageId: id } },
        body: { feedback },
      })
      .then(() => chat.changeMessage(id, { feedback }), notifyFailed);
  return CHOICES.map(([value, icon, label]) => {
    const given = message.feedback === value;
    return (
      <IconButton
        key={value}
        size="md"
        icon={icon}
        label={label}
        aria-pressed={given}
        {...(given && { variant: "light", color: "brand" })}
        onClick={() => give(given ? null : value)}
      />
    );
  });
}
