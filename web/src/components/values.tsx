import { Anchor, Badge, Code, Group, Table, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { humanize } from "@/lib/format";
import { withProject } from "@/shell/places";
import { useSession } from "@/shell/session";

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function Time({ at, otherwise = "—" }: { at?: string | null; otherwise?: string }) {
  return (
    <Text span size="sm" c="dimmed">
      {at ? <time dateTime={at}>{DATE.format(new Date(at))}</time> : otherwise}
    </Text>
  );
}

const STATUSES = {
  green: "ready finished success completed enabled active approved published passed",
  red: "failed error rejected",
  yellow: "problem denied pending pending_confirmation",
  brand: "running",
};

/** A badge whose colour follows from its word, so that a status looks the same everywhere. */
export function Status({ value }: { value: string }) {
  const known = Object.entries(STATUSES).find(([, words]) =>
    words.split(" ").includes(value.toLowerCase()),
  );
  return (
    <Badge color={known?.[0] ?? "gray"} miw="max-content">
      {humanize(value)}
    </Badge>
  );
}

export function Enabled({ enabled }: { enabled: boolean }) {
  return <Status value={enabled ? "enabled" : "disabled"} />;
}

export function Tags({ values }: { values: string[] }) {
  return (
    <Group gap={4}>
      {values.map((value) => (
        <Badge key={value} color="gray" miw="max-content">
          {value}
        </Badge>
      ))}
    </Group>
  );
}

/** A row's name, with a quieter second line. */
export function Named(props: { name: ReactNode; note?: ReactNode; to?: string }) {
  const { project } = useSession();
  return (
    <div style={{ overflowWrap: "anywhere", minWidth: "7rem" }}>
      {props.to ? (
        <Anchor
          component={Link}
          to={withProject(props.to, project?.id)}
          size="sm"
          fw={550}
          c="inherit"
        >
          {props.name}
        </Anchor>
      ) : (
        <Text size="sm" fw={550} component="div">
          {props.name}
        </Text>
      )}
      <Text size="xs" c="dimmed" lineClamp={1} component="div">
        {props.note}
      </Text>
    </div>
  );
}

export function Json({ value }: { value: unknown }) {
  return (
    <Code block style={{ whiteSpace: "pre-wrap" }}>
      {JSON.stringify(value, null, 2)}
    </Code>
  );
}

/** Labels and their values. Empty values are left out. */
export function Details({ of }: { of: Record<string, ReactNode> }) {
  const present = Object.entries(of).filter(([, value]) => value || value === 0);
  return (
    <Table layout="fixed" horizontalSpacing={0} withRowBorders={false}>
      <Table.Tbody>
        {present.map(([label, value]) => (
          <Table.Tr key={label} style={{ verticalAlign: "top", overflowWrap: "anywhere" }}>
            <Table.Th scope="row" w={130} c="dimmed" fw={400}>
              {label}
            </Table.Th>
            <Table.Td>{value}</Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
