import { useCallback } from "react";
import { useSearchParams } from "react-router";

type Changes = Record<string, string | number | null | undefined>;

/** The query string as state, so that a reload or a shared link shows the same view. */
export function useUrlState() {
  const [params, setParams] = useSearchParams();
  const change = useCallback(
    (changes: Changes, { replace = true } = {}) => {
      // Not the router's copy, which lags behind a change made a moment ago.
      const next = new URLSearchParams(location.search);
      for (const [name, value] of Object.entries(changes)) {
        if (value === null || value === undefined || value === "") next.delete(name);
        else next.set(name, String(value));
      }
      setParams(next, { replace, preventScrollReset: true });
    },
    [setParams],
  );
  return [params, change] as const;
}
