/** A choice of who may see something, and what that choice would open or close. */
import { api, dataOf, type Schemas } from "@/api/client";
import { count } from "@/lib/format";
import { inBatches } from "./batches";

export interface Audience {
  /** Null until a choice is made. No readers never means everyone. */
  everyone: boolean | null;
  readers: string[];
  /** The consequences that the user has agreed to, as they were worded. */
  agreedTo?: string;
}

/** What the readers are for. With neither field, it is a source that is yet to be added. */
export interface Target {
  refs?: string[];
  folder?: string;
}

export const EVERYONE = "Every member of the project";

export function audienceOf(readers: string[]): Audience {
  return { everyone: readers.length === 0, readers };
}

/** The readers to save. It throws until the choice is whole and its consequences are agreed to. */
export async function chosenReaders(projectId: string, audience: Audience, target: Target = {}) {
  const readers = readersOf(audience);
  if (!readers) throw new Error("Choose who may see it: every member, or people from the list.");
  const consequences = await consequencesOf(projectId, readers, target);
  if (consequences && consequences !== audience.agreedTo) {
    throw new Error("Nothing was saved. Tick the box above to agree first.");
  }
  return readers;
}

export function readersOf({ everyone, readers }: Audience) {
  if (everyone) return [];
  return readers.length > 0 ? readers : undefined;
}

/** What needs the user's agreement, in sentences. Empty if nothing does. */
export async function consequencesOf(projectId: string, readers: string[], target: Target) {
  const preview = (refs: string[]) =>
    dataOf(
      api.POST("/project/{projectId}/access/preview", {
        params: { path: { projectId } },
        body: { readers, refs, folder: target.folder },
      }),
    );
  return describe(target.refs ? await inBatches(target.refs, preview) : [await preview([])]);
}

function describe(parts: Schemas["AccessPreview"][]) {
  const opened = parts.reduce((sum, part) => sum + part.sourceCount, 0);
  const limited = parts.reduce((sum, part) => sum + part.stillLimitedCount, 0);
  const to = [...new Set(parts.flatMap((part) => part.to))].join(", ") || EVERYONE.toLowerCase();
  const shutOut = parts[0]?.shutOut.join(", ");
  const sentences = [
    opened > 0 && `This opens ${count(opened, "restricted source")} to ${to}.`,
    limited > 0 && `Another restriction still limits ${count(limited, "source")}.`,
    shutOut && `${shutOut} will not be able to see it, or to change that.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
