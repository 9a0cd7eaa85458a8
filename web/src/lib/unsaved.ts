import { useEffect, useRef } from "react";
import { Store, useStore } from "./Store";

type Save = () => Promise<unknown>;

/** How to save each form on the page that has unsaved edits. */
export const unsaved = new Store({ saves: [] as Save[] });

/** While `dirty`, leaving asks first, and `saveUnsaved` calls `save`. */
export function useUnsaved(dirty: boolean, save: Save) {
  const latest = useRef(save);
  useEffect(() => void (latest.current = save));
  useEffect(() => {
    if (!dirty) return;
    const own = () => latest.current();
    unsaved.set({ saves: [...unsaved.state.saves, own] });
    return () => unsaved.set({ saves: unsaved.state.saves.filter((each) => each !== own) });
  }, [dirty]);
}

export function useHasUnsaved() {
  return useStore(unsaved, "saves").length > 0;
}

export async function saveUnsaved() {
  for (const save of unsaved.state.saves) await save();
}
