/** "1 source", "1,200 sources". */
export function count(number: number, one: string, many = `${one}s`) {
  return `${number.toLocaleString()} ${number === 1 ? one : many}`;
}

export function duration(milliseconds: number) {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 120_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${Math.round(milliseconds / 60_000)} min`;
}

export function fileSize(bytes: number) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

/** "pending_confirmation" and "topK" become "Pending confirmation" and "Top k". */
export function humanize(name: string) {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_.]/g, " ");
  return words
    .toLowerCase()
    .replace(/\b(api|id|mcp|oidc|pdf|url)\b|^./g, (part) => part.toUpperCase());
}

// Each also claims to be those after it.
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrom|CriOS/, Safari: /Safari/ };
const SYSTEMS = {
  Android: /Android/,
  iOS: /iPhone|iPad/,
  Windows: /Windows/,
  macOS: /Mac OS/,
  Linux: /Linux/,
};

/** "Firefox on Linux", or any other client's own words. */
export function describeClient(userAgent: string) {
  const [browser, system] = [BROWSERS, SYSTEMS].map(
    (known) => Object.entries(known).find(([, sign]) => sign.test(userAgent))?.[0],
  );
  return browser && system ? `${browser} on ${system}` : userAgent;
}

/** Choices for a Select, from the values of an enumeration. */
export function choices(values: readonly string[]) {
  return values.map((value) => ({ value, label: humanize(value) }));
}
