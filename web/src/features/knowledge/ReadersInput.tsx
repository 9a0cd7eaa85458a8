import { MultiSelect, type MultiSelectProps } from "@mantine/core";
import { useApi } from "@/api/client";
import { useProject } from "@/shell/session";

const GROUPS = { department: "Departments", role: "Roles", user: "People" };
const GONE = "Someone no longer here";

function useDirectory() {
  const params = { path: { projectId: useProject().projectId } };
  return useApi("get", "/project/{projectId}/directory", { params }).data;
}

export function ReadersInput(props: MultiSelectProps) {
  const directory = useDirectory();
  const groups = Object.entries(GROUPS).map(([kind, group]) => ({
    group,
    items: (directory ?? [])
      .filter((entry) => entry.kind === kind)
      .map(({ principal, name }) => ({ value: principal, label: name })),
  }));
  const unknown = (props.value ?? [])
    .filter((value) => !directory?.some((entry) => entry.principal === value))
    .map((value) => ({ value, label: directory ? GONE : "…" }));
  return (
    <MultiSelect
      label="Who may see it"
      description="Everyone else finds no trace of it: not in lists, searches or answers."
      placeholder={props.value?.length ? undefined : "Every member of the project"}
      searchable
      hidePickedOptions
      data={[...groups, ...unknown]}
      {...props}
    />
  );
}

export function ReaderNames({ readers }: { readers: string[] }) {
  const directory = useDirectory();
  const nameOf = (reader: string) =>
    directory?.find((entry) => entry.principal === reader)?.name ?? GONE;
  return directory ? readers.map(nameOf).join(", ") : "…";
}
