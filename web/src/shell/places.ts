import { generatePath, matchPath } from "react-router";
import type { Schemas } from "@/api/client";
import { pages } from "./features";

type Target = Partial<Schemas["Target"]>;

/** A path with a query string of the values that are given. */
export function withQuery(path: string, query: Record<string, string | number | null | undefined>) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

/** The address that a `render.<place>` event means, if the app has such a page. */
export function addressOf(place: string, { ref, projectId, page }: Target) {
  const path = pages.find(({ places }) => places?.some((name) => name === place))?.path;
  if (!path || (path.includes(":ref") && !ref)) return undefined;
  return withQuery(generatePath(path, { ref }), { project: projectId, page });
}

export function placeAt(pathname: string) {
  for (const { path, places } of pages) {
    const match = matchPath(path, pathname);
    if (match && places?.[0]) return { place: places[0], ref: match.params.ref };
  }
  return undefined;
}
