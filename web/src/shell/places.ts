import { matchPath } from "react-router";
import { pages } from "./features";

/** A path with a query string of the values that are given. */
export function withQuery(path: string, query: Record<string, string | number | null | undefined>) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

/** A link to a project's page says which project, so that it opens the same for whoever gets it. */
export function withProject(address: string, projectId?: string) {
  const url = new URL(address, location.origin);
  const isInProject = pages.find(({ path }) => matchPath(path, url.pathname))?.inProject;
  if (!projectId || !isInProject || url.searchParams.get("project")) return address;
  url.searchParams.set("project", projectId);
  return url.pathname + url.search + url.hash;
}

export function placeAt(pathname: string) {
  for (const { path, places } of pages) {
    const match = matchPath(path, pathname);
    if (match && places?.[0]) return { place: places[0], ref: match.params.ref };
  }
  return undefined;
}
