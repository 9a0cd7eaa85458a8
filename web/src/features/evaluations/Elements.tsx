import {
  Button,
  Group,
  NumberInput,
  Select,
  Stack,
  TagsInput,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { Plus } from "lucide-react";
import { ActionMenu, editAction } from "@/components/ActionMenu";
import { DataTable } from "@/components/DataTable";
import { deleteAction, openForm } from "@/components/dialogs";
import { Section } from "@/components/Page";
import { Named } from "@/components/values";
import { count } from "@/lib/format";
import { save, type Definition, type Open } from "./actions";

type OutputGroup = Definition["groups"][number];
type Element = OutputGroup["elements"][number];

const TYPES = { yes_no: "Yes or no", number: "Number", text: "Text", choice: "Choice" };
const KEPT = "Earlier revisions and their results keep it.";

export function describeElements({ groups }: Definition) {
  return groups.flatMap(({ elements }) => elements.map(({ name }) => name)).join(", ");
}

function describeType({ type, choices, minimum, maximum }: Element) {
  const bounds = [minimum !== null && `from ${minimum}`, maximum !== null && `up to ${maximum}`];
  return type === "choice"
    ? choices.join(" / ")
    : [TYPES[type], ...bounds].filter(Boolean).join(" ");
}

export function Elements(open: Open) {
  const { groups, instructions } = open.evaluation.definition;
  const replace = (group: OutputGroup, ...by: OutputGroup[]) =>
    save(open, { groups: groups.flatMap((each) => (each === group ? by : [each])) });
  return (
    <Stack>
      {instructions && (
        <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {instructions}
        </Text>
      )}
      {groups.map((group) => (
        <GroupSection key={group.name} group={group} replace={(...by) => replace(group, ...by)} />
      ))}
      <Group>
        <Button
          variant="default"
          leftSection={<Plus />}
          onClick={() =>
            nameGroup("", (name) => save(open, { groups: [...groups, { name, elements: [] }] }))
          }
        >
          New group
        </Button>
      </Group>
    </Stack>
  );
}

function GroupSection(props: {
  group: OutputGroup;
  replace: (...by: OutputGroup[]) => Promise<unknown>;
}) {
  const { group, replace } = props;
  const { name, elements } = group;
  const keep = (kept: Element[]) => replace({ name, elements: kept });
  const actions = (
    <Group gap="xs">
      <Button
        size="xs"
        variant="default"
        leftSection={<Plus />}
        onClick={() => editElement((added) => keep([...elements, added]))}
      >
        New element
      </Button>
      <ActionMenu
        name={name}
        actions={[
          editAction(() => nameGroup(name, (renamed) => replace({ name: renamed, elements }))),
          deleteAction(
            name,
            `The group leaves the draft, with ${count(elements.length, "element")}. ${KEPT}`,
            () => replace(),
            "Delete group",
          ),
        ]}
      />
    </Group>
  );
  return (
    <Section title={name} actions={actions}>
      {elements.length === 0 ? (
        <Text size="sm" c="dimmed">
          Add what the model is to fill in: yes or no, a number, a text or a choice.
        </Text>
      ) : (
        <DataTable
          rows={elements}
          keyOf={(element) => element.name}
          columns={[
            { title: "Element", cell: (row) => <Named name={row.name} note={row.description} /> },
            { title: "Value", width: 240, cell: describeType },
          ]}
          actions={(row) => [
            editAction(() =>
              editElement((to) => keep(elements.with(elements.indexOf(row), to)), row),
            ),
            deleteAction(
              row.name,
              `The element leaves the draft. ${KEPT}`,
              () => keep(elements.filter((each) => each !== row)),
              "Delete element",
            ),
          ]}
        />
      )}
    </Section>
  );
}

function nameGroup(name: string, submit: (name: string) => Promise<unknown>) {
  openForm({
    title: name ? `Rename ${name}` : "New group",
    initial: { name },
    fields: (field) => <TextInput label="Name" required data-autofocus {...field("name")} />,
    submit: (values) => submit(values.name),
  });
}

function editElement(submit: (element: Element) => Promise<unknown>, existing?: Element) {
  const bound = (value: number | string) => (value === "" ? null : Number(value));
  openForm({
    title: existing ? `Edit ${existing.name}` : "New element",
    initial: {
      name: existing?.name ?? "",
      type: existing?.type ?? "yes_no",
      description: existing?.description ?? "",
      choices: existing?.choices ?? [],
      minimum: existing?.minimum ?? "",
      maximum: existing?.maximum ?? "",
    },
    fields: (field, { values }) => (
      <>
        <TextInput label="Name" required data-autofocus {...field("name")} />
        <Select
          label="Type"
          allowDeselect={false}
          data={Object.entries(TYPES).map(([value, label]) => ({ value, label }))}
          {...field("type")}
        />
        {values.type === "choice" && (
          <TagsInput label="Choices" description="Press Enter after each." {...field("choices")} />
        )}
        {values.type === "number" && (
          <Group grow>
            <NumberInput label="Minimum" {...field("minimum")} />
            <NumberInput label="Maximum" {...field("maximum")} />
          </Group>
        )}
        <Textarea label="What to decide" autosize minRows={2} {...field("description")} />
      </>
    ),
    submit: (values) =>
      submit({ ...values, minimum: bound(values.minimum), maximum: bound(values.maximum) }),
  });
}
