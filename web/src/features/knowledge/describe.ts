import type { Schemas } from "@/api/client";
import { count } from "@/lib/format";

export function describeSize({ pageCount, chunkCount }: Schemas["SourceView"]) {
  const parts = [pageCount && count(pageCount, "page"), chunkCount && count(chunkCount, "chunk")];
  return parts.filter(Boolean).join(" · ");
}
