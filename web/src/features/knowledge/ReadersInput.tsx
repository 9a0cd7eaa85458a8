import { Alert, Checkbox, Group, MultiSelect, Radio, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState, type KeyboardEvent } from "react";
import { useApi } from "@/api/client";
import { useProject } from "@/shell/session";
import { consequencesOf, EVERYONE, readersOf, type Audience, type Target } from "./audience";

const GROUPS = { department: "Departments", role: "Roles", user: "People" };
const GONE = "Someone no longer here";

function useDirectory() {
  const params = { path: { projectId: useProject().projectId } };
  return useApi("get", "/project/{projectId}/directory", { params }).data;
}

interface Props {
  value?: Audience;
  onChange: (audience: Audience) => void;
  target?: Target;
  description?: string;
}

/** Save what `chosenReaders` makes of its value. */
export function ReadersInput({ value, onChange, target = {}, description }: Props) {
  const audience = value!;
  const { everyone, readers } = audience;
  return (
    <Stack gap="xs">
      <Radio.Group
        label="Open to"
        description={description}
        value={everyone === null ? null : everyone ? "everyone" : "chosen"}
        onChange={(choice) => onChange({ everyone: choice === "everyone", readers })}
      >
        <Group mt={6}>
          <Radio value="everyone" label={EVERYONE} />
          <Radio value="chosen" label="Only chosen people" />
        </Group>
      </Radio.Group>
      <Picker
        readers={everyone ? [] : readers}
        onChange={(picked) => onChange({ everyone: false, readers: picked })}
      />
      <Consequences audience={audience} target={target} onChange={onChange} />
    </Stack>
  );
}

function Picker({ readers, onChange }: { readers: string[]; onChange: (to: string[]) => void }) {
  const directory = useDirectory();
  const [typed, setTyped] = useState("");
  const groups = Object.entries(GROUPS).map(([kind, group]) => ({
    group,
    items: (directory ?? [])
      .filter((entry) => entry.kind === kind)
      .map(({ principal, name }) => ({ value: principal, label: name })),
  }));
  const unknown = readers
    .filter((value) => !directory?.some((entry) => entry.principal === value))
    .map((value) => ({ value, label: directory ? GONE : "…" }));
  const matches = (directory ?? []).filter(
    ({ principal, name }) =>
      !readers.includes(principal) && name.toLowerCase().includes(typed.trim().toLowerCase()),
  );

  const type = (text: string) => {
    // Whoever starts on a name no longer means everyone, even if they never pick it.
    if (text && !typed) onChange(readers);
    setTyped(text);
  };
  const pickTheOnlyMatch = (event: KeyboardEvent<HTMLInputElement>) => {
    if (event.key !== "Enter" || !typed) return;
    event.preventDefault();
    const isHighlighted = document.querySelector("[role=option][data-combobox-selected]");
    if (matches.length !== 1 || isHighlighted) return;
    onChange([...readers, matches[0]!.principal]);
    setTyped("");
  };
  return (
    <MultiSelect
      label="Who may see it"
      description="Everyone else finds no trace of it: not in lists, searches or answers."
      placeholder="People, roles or departments"
      nothingFoundMessage="No member, role or department has that name."
      searchable
      hidePickedOptions
      data={[...groups, ...unknown]}
      value={readers}
      onChange={onChange}
      searchValue={typed}
      onSearchChange={type}
      onKeyDown={pickTheOnlyMatch}
    />
  );
}

function Consequences(props: { audience: Audience; target: Target } & Pick<Props, "onChange">) {
  const { audience, target, onChange } = props;
  const { projectId } = useProject();
  const readers = readersOf(audience);
  const { data: consequences } = useQuery({
    queryKey: ["access consequences", projectId, readers, target],
    queryFn: () => consequencesOf(projectId, readers!, target),
    enabled: readers !== undefined,
    gcTime: 0,
  });
  if (!consequences) return null;
  return (
    <Alert color="yellow" p="sm">
      <Checkbox
        label={consequences}
        checked={audience.agreedTo === consequences}
        onChange={({ currentTarget }) =>
          onChange({ ...audience, agreedTo: currentTarget.checked ? consequences : undefined })
        }
      />
    </Alert>
  );
}

export function ReaderNames({ readers }: { readers: string[] }) {
  const directory = useDirectory();
  const nameOf = (reader: string) =>
    directory?.find((entry) => entry.principal === reader)?.name ?? GONE;
  return directory ? readers.map(nameOf).join(", ") : "…";
}
