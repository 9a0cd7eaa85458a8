import { useState } from "react";
import type { Schemas } from "@/api/client";

type Revision = Schemas["RevisionView"];
type Values = Omit<Revision["content"], "tools" | "webhooks">;
export type EditedField = keyof Values;

interface Edit {
  field: EditedField;
  value: string | null;
  /** The revision on screen when typing in this field began. */
  base: Revision;
}

/** What the user has typed over the newest revision. Fields that they left alone follow it. */
export function useEdits(newest: Revision) {
  const [typed, keep] = useState<Edit[]>([]);
  const edits = typed.filter(({ field, value }) => value !== newest.content[field]);
  const clashes = edits.filter(({ field, base }) => base.content[field] !== newest.content[field]);
  const changes: Partial<Values> = Object.fromEntries(
    edits.map((edit) => [edit.field, edit.value]),
  );
  return {
    values: { ...newest.content, ...changes },
    changes,
    dirty: edits.length > 0,
    /** The revision since which someone else has changed a field that the user has changed too. */
    clashSince: clashes.length > 0 && Math.min(...clashes.map(({ base }) => base.number)),
    set(field: EditedField, value: string | null) {
      const base = edits.find((edit) => edit.field === field)?.base ?? newest;
      const others = edits.filter((edit) => edit.field !== field);
      keep(value === newest.content[field] ? others : [...others, { field, value, base }]);
    },
    resolve(winner: "mine" | "theirs") {
      const kept = winner === "mine" ? edits : edits.filter((edit) => !clashes.includes(edit));
      keep(kept.map((edit) => ({ ...edit, base: newest })));
    },
    discard: () => keep([]),
  };
}
