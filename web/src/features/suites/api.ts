import type { Schemas } from "@/api/client";

export const SUITES = "/project/{projectId}/test-suites";
export const SUITE = `${SUITES}/{suiteId}` as const;

export type Suite = Schemas["SuiteView"];
export type Run = Schemas["RunSummary"];
/** The path parameters of a call about one suite. */
export type At = { projectId: string; suiteId: string };

export function isUnderWay(run?: Run | null) {
  return run?.state === "queued" || run?.state === "running";
}

/** Query options that ask again while any of the answer's runs is under way. */
export function following<Data>(runsIn: (data: Data) => (Run | null | undefined)[]) {
  return {
    refetchInterval: ({ state: { data } }: { state: { data: Data | undefined } }) =>
      data && runsIn(data).some(isUnderWay) ? 1000 : false,
  };
}
