import { api, dataOf, useApi, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { FOLLOWS_INGESTIONS } from "@/features/knowledge/progress";
import { useProject } from "@/shell/session";

export type Source = Schemas["SourceView"];

export const PAGES = "/project/{projectId}/knowledgeSpecifications/url";

export function usePage({ ref }: Source) {
  const params = { path: { projectId: useProject().projectId, ref } };
  return useApi("get", `${PAGES}/{ref}`, { params }, FOLLOWS_INGESTIONS);
}

/** Any answer means that it is queued. Following its progress would hold a connection. */
async function queued(call: Promise<{ response: Response }>) {
  await (await call).response.body?.cancel();
}

export async function addPage(projectId: string, body: Schemas["NewPage"]) {
  await queued(api.POST(PAGES, { params: { path: { projectId } }, body, parseAs: "stream" }));
  reportChange("knowledge.created", { name: body.url });
}

/** Waits for the end, and throws the reason if it failed. Returns what there is to say besides. */
export async function replacePage(
  projectId: string,
  { ref, name }: Source,
  body: Schemas["PageReplacement"],
) {
  const params = { path: { projectId, ref } };
  const steps = await dataOf(api.PUT(`${PAGES}/{ref}`, { params, body, parseAs: "text" }));
  const last: Schemas["Progress"] = JSON.parse(steps.trim().split("\n").at(-1)!);
  if (last.stage !== "Finished") {
    throw new Error(last.message ?? "The connection ended first. The history shows the outcome.");
  }
  reportChange("knowledge.updated", { ref, name });
  return last.message;
}
