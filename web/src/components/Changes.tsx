import { Table, Text } from "@mantine/core";
import { humanize } from "@/lib/format";

function shown(value: unknown): string {
  if (value === null || value === undefined || value === "") return "—";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value)) return value.map(shown).join(", ") || "—";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** A field-by-field before and after, or just the values of something new. */
export function Changes({
  changes,
}: {
  changes: { field: string; before: unknown; after: unknown }[];
}) {
  if (changes.length === 0) return null;
  const isNew = changes.every(({ before }) => before === null || before === undefined);
  return (
    <Table
      layout="fixed"
      fz="xs"
      withTableBorder
      style={{ overflowWrap: "anywhere", whiteSpace: "pre-wrap" }}
    >
      <Table.Thead bg="var(--surface)">
        <Table.Tr>
          <Table.Th w="28%">Field</Table.Th>
          {!isNew && <Table.Th>Before</Table.Th>}
          <Table.Th>{isNew ? "Value" : "After"}</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {changes.map(({ field, before, after }) => (
          <Table.Tr key={field} style={{ verticalAlign: "top" }}>
            <Table.Td>{humanize(field)}</Table.Td>
            {!isNew && <Table.Td c="dimmed">{shown(before)}</Table.Td>}
            <Table.Td>
              <Text span inherit fw={550}>
                {shown(after)}
              </Text>
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
