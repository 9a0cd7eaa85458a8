/** The values that differ from `before`, so that a save leaves the rest alone. */
export function changedIn<Values extends object>(values: Values, before: Values) {
  const differs = ([name, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(before[name as keyof Values]);
  return Object.fromEntries(Object.entries(values).filter(differs)) as Partial<Values>;
}
