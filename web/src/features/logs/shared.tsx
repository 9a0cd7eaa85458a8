/** What the login log and the operation log have in common. */
import { TextInput } from "@mantine/core";
import type { Column } from "@/components/DataTable";
import { ChoiceFilter, TextFilter, useList } from "@/components/List";
import { Status, Time } from "@/components/values";
import { useUrlState } from "@/lib/useUrlState";

const OUTCOMES = [
  { value: "true", label: "Success" },
  { value: "false", label: "Failed" },
];

export const TIME: Column<{ createdAt: string }> = {
  title: "Time",
  width: 180,
  secondary: true,
  cell: (entry) => <Time at={entry.createdAt} />,
};

export const OUTCOME: Column<{ succeeded: boolean }> = {
  title: "Outcome",
  width: 100,
  cell: (entry) => <Status value={entry.succeeded ? "success" : "failed"} />,
};

export function useLog() {
  const list = useList<{ search: string; succeeded: boolean; day: string }>(
    "search",
    "succeeded",
    "day",
  );
  const { day, ...query } = list.query;
  // The day as the reader's clock has it.
  const [since, before] = ["00:00", "24:00"].map(
    (time) => (day && new Date(`${day}T${time}`).toJSON()) || undefined,
  );
  return { ...list, query: { ...query, since, before } };
}

export function LogFilters() {
  const [params, change] = useUrlState();
  return (
    <>
      <TextFilter name="search" label="Filter" />
      <ChoiceFilter name="succeeded" label="Outcome" data={OUTCOMES} />
      <TextInput
        type="date"
        aria-label="Day"
        max="9999-12-30"
        defaultValue={params.get("day") ?? ""}
        onChange={(event) => change({ day: event.currentTarget.value, offset: null })}
      />
    </>
  );
}
