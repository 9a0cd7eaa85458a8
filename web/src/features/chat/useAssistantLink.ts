import { useEffect } from "react";
import { useLocation, useNavigate, useNavigationType, useSearchParams } from "react-router";
import { queryClient, refresh, type Schemas } from "@/api/client";
import { onChange } from "@/chat/changes";
import { placeAt } from "@/shell/places";
import { useSession } from "@/shell/session";
import { assistant, moveIntoDrawer } from "./assistant";

const FOLLOWING = "following the assistant";

/** Keeps the assistant and the app in step: each follows where the other goes and what it does. */
export function useAssistantLink() {
  const { project, can } = useSession();
  const allowed = can("ai:chat:use");
  const navigate = useNavigate();
  const { pathname, state } = useLocation();
  const { place = "chat", ref } = placeAt(pathname) ?? {};
  // The assistant may have moved on already, so its own moves are not reported back to it.
  const known = useNavigationType() !== "POP" && state === FOLLOWING;
  const page = Math.trunc(Number(useSearchParams()[0].get("page"))) || undefined;
  const [projectId, accountId] = [project?.id, project?.accountId];

  useEffect(
    () => assistant.moveTo({ place, ref, page, projectId, accountId }, known),
    [place, ref, page, projectId, accountId, known],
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
        const { path } = payload as Schemas["Render"];
        if (type !== "render.chat") moveIntoDrawer();
        void navigate(path, { state: FOLLOWING });
        void refresh();
      }),
    [navigate],
  );
}
