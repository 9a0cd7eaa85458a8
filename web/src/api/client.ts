import { QueryClient } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import type { components, paths } from "./schema";

export const API = "/api/v1";
export type Schemas = components["schemas"];

/** A refusal, with the server's own sentence as its message. Status 0 means no answer. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

const unauthorized = new EventTarget();

/** Calls `listener` whenever the server says that nobody is signed in. */
export function onUnauthorized(listener: () => void) {
  unauthorized.addEventListener("401", listener);
  return () => unauthorized.removeEventListener("401", listener);
}

async function send(request: Request) {
  const response = await fetch(request).catch((error: unknown) => {
    throw request.signal.aborted ? error : new ApiError("Citewell cannot be reached.", 0);
  });
  if (response.ok) return response;
  if (response.status === 401) unauthorized.dispatchEvent(new Event("401"));
  // A proxy in between answers with a page of its own.
  const problem: { detail?: string } = await response.json().catch(() => ({}));
  throw new ApiError(problem.detail ?? `The server answered ${response.status}.`, response.status);
}

/** Typed calls that throw an `ApiError` when refused. Paths leave out `/api/v1`. */
export const api = createFetchClient<paths>({ baseUrl: API, fetch: send });

/** The options of a call to `/things/{id}`. */
export function byId(id: string) {
  return { params: { path: { id } } };
}

/** The body of a call's answer: `await dataOf(api.POST(…))`. */
export async function dataOf<Data>(call: Promise<{ data?: Data }>) {
  return (await call).data as Data;
}

export const { useQuery: useApi, queryOptions: apiQuery } = createQueryClient(api);

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The server may be on this machine, so being offline proves nothing.
      networkMode: "always",
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.status === 0,
    },
    mutations: { networkMode: "always" },
  },
});

/** Reloads whatever is on screen. Every write ends with this, so no page tracks what it affects. */
export function refresh() {
  return queryClient.invalidateQueries();
}
