import { useApi, type Schemas } from "@/api/client";
import { PAGED } from "@/components/List";
import type { Span } from "@/components/passages";
import { useUrlState } from "@/lib/useUrlState";
import { useProject } from "@/shell/session";

export interface Reading {
  source: Schemas["SourceView"];
  revision: number;
}

export function useChunks(
  { source, revision }: Reading,
  which: { offset?: number; limit?: number; page?: number },
) {
  const path = { projectId: useProject().projectId, ref: source.ref };
  const params = { path, query: { revision, ...which } };
  return useApi("get", "/project/{projectId}/knowledge/{ref}", { params }, PAGED);
}

/** What the address says is open: a revision, a page, a chunk and its marked sentences. */
export function usePosition() {
  const [params, change] = useUrlState();
  const number = (name: string) =>
    /^\d{1,9}$/.test(params.get(name) ?? "") ? Number(params.get(name)) : undefined;
  return {
    revision: number("revision"),
    page: number("page"),
    chunk: number("chunk"),
    offset: number("offset"),
    marks: [...(params.get("mark") ?? "").matchAll(/(\d+)-(\d+)/g)].map(([, start, end]): Span => [
      Number(start),
      Number(end),
    ]),
    // The marks belong to the chunk that the address named.
    change: (changes: Parameters<typeof change>[0]) => {
      const leaves = "chunk" in changes && changes.chunk !== number("chunk");
      change(leaves ? { ...changes, mark: null } : changes);
    },
  };
}
