import { useSyncExternalStore } from "react";

/** State that outlives the component showing it. */
export class Store<State> {
  private listeners = new Set<() => void>();

  constructor(public state: State) {}

  set(changes: Partial<State>) {
    this.state = { ...this.state, ...changes };
    for (const listener of this.listeners) listener();
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };
}

/** One value of a store. The component renders again only when that value changes. */
export function useStore<State, Key extends keyof State>(store: Store<State>, key: Key) {
  return useSyncExternalStore(store.subscribe, () => store.state[key]);
}
