import { useEffect } from "react";
import { useLocation, useNavigate, useSearchParams } from "react-router";
import { queryClient, refresh } from "@/api/client";
import { onChange } from "@/chat/changes";
import { addressOf, placeAt } from "@/shell/places";
import { useSession } from "@/shell/session";
import { assistant, drawer } from "./assistant";

/** Keeps the assistant and the app in step: each follows where the other goes and what it does. */
export function useAssistantLink() {
  const { project, can } = useSession();
  const allowed = can("ai:chat:use");
  const navigate = useNavigate();
  const { place = "chat", ref } = placeAt(useLocation().pathname) ?? {};
  const page = Math.trunc(Number(useSearchParams()[0].get("page"))) || undefined;
  const [projectId, accountId] = [project?.id, project?.accountId];

  useEffect(
    () => assistant.moveTo({ place, ref, page, projectId, accountId }),
    [place, ref, page, projectId, accountId],
  );

  useEffect(() => (allowed ? assistant.connect() : undefined), [allowed]);

  useEffect(
    () => (allowed ? onChange((name, change) => assistant.emit(name, change)) : undefined),
    [allowed],
  );

  useEffect(
    () =>
      assistant.listen(({ type, payload }) => {
        if (type === "loading.end") void refresh();
        if (type === "loading.start") {
          void queryClient.invalidateQueries({ queryKey: ["get", "/ai/conversations"] });
        }
        if (!type.startsWith("render.")) return;
        const address = addressOf(type.replace("render.", ""), payload as object);
        if (!address) return;
        drawer.set({ open: true });
        void navigate(address);
        void refresh();
      }),
    [navigate],
  );
}
