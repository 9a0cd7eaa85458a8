import type { Schemas } from "@/api/client";

type Events = Schemas["ClientEvents"];
type Change = Schemas["ManualChange"];
type ChangeName = {
  [Name in keyof Events]: "field" extends keyof Events[Name] ? Name : never;
}[keyof Events];
type Listener = (name: ChangeName, change: Change) => void;

const listeners = new Set<Listener>();

/** Tells the assistant what the user has just done by hand. */
export function reportChange(name: ChangeName, change: Change = {}) {
  for (const listener of listeners) listener(name, change);
}

/** Awaits a write and then reports it. */
export async function reported<Result>(name: ChangeName, of: string, write: Promise<Result>) {
  const result = await write;
  reportChange(name, { name: of });
  return result;
}

export function onChange(listener: Listener) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}
