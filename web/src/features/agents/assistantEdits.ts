import { useEffect } from "react";
import { assistant } from "@/features/chat/assistant";
import { Store } from "@/lib/Store";

/** The assistant's latest edit of an agent. */
export const assistantEdits = new Store({
  agentId: null as string | null,
  revision: 0,
  fields: [] as string[],
});

/** On every page, since an edit arrives before the form that marks it has loaded. */
export default function WatchAssistantEdits() {
  useEffect(
    () =>
      assistant.listen(({ type, payload }) => {
        if (type === "agent.ai.updated") assistantEdits.set(payload);
      }),
    [],
  );
  return null;
}
