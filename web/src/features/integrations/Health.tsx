import { Status } from "@/components/values";
import type { Integration } from "./api";

export function Health({ of }: { of: Integration }) {
  if (!of.enabled) return <Status value="disabled" />;
  if (of.kind === "webhook" && !of.secretMask) return <Status value="needs_a_secret" />;
  if (!of.lastCall) return <Status value="not_checked" />;
  return <Status value={of.lastCall.error ? "failed" : "ready"} />;
}
