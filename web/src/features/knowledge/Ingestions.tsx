import { Anchor, Badge, Group, Text } from "@mantine/core";
import { Ban, History, RotateCcw, RotateCw } from "lucide-react";
import { act } from "@/api/actions";
import { useApi, type Schemas } from "@/api/client";
import type { Column } from "@/components/DataTable";
import { ChoiceFilter, List, PAGED, useList } from "@/components/List";
import { Empty } from "@/components/states";
import { Named, Time } from "@/components/values";
import { choices, duration, fileSize } from "@/lib/format";
import { withQuery } from "@/shell/places";
import { useProject, useSession } from "@/shell/session";
import {
  FOLLOWS_INGESTIONS,
  INGESTIONS,
  onIngestion,
  originOf,
  StageOf,
  type Ingestion,
} from "./progress";

const STATES = ["active", "finished", "failed"] as const;

/** The ingestions of one source, or of the whole project. */
export default function Ingestions({ source }: { source?: Schemas["SourceView"] }) {
  const { projectId, canEdit } = useProject();
  const list = useList<{ state: (typeof STATES)[number] }>("state");
  const params = { path: { projectId }, query: { ...list.query, ref: source?.ref } };
  return (
    <List
      query={useApi("get", INGESTIONS, { params }, { ...PAGED, ...FOLLOWS_INGESTIONS })}
      list={list}
      toolbar={!source && <ChoiceFilter name="state" label="Status" data={choices(STATES)} />}
      empty={
        <Empty icon={History} title="Nothing has been added yet">
          Every upload is listed here, with the reason if it failed.
        </Empty>
      }
      keyOf={(ingestion) => ingestion.id}
      nameOf={(ingestion) => `${originOf(ingestion)}, revision ${ingestion.revision}`}
      columns={useSession().can("sys:dagster:use") ? [...COLUMNS, RUN] : COLUMNS}
      actions={(ingestion) => {
        const run = (verb: Parameters<typeof onIngestion>[2]) => () =>
          act(onIngestion(projectId, ingestion, verb));
        return [
          canEdit && ingestion.canCancel && { label: "Cancel", icon: Ban, run: run("cancel") },
          canEdit && ingestion.canRetry && { label: "Retry", icon: RotateCw, run: run("retry") },
          canEdit &&
            ingestion.canRestore && { label: "Restore", icon: RotateCcw, run: run("restore") },
        ];
      }}
    />
  );
}

const COLUMNS: Column<Ingestion>[] = [
  { title: "File or page", cell: (ingestion) => <Summary ingestion={ingestion} /> },
  { title: "Status", width: 120, cell: (ingestion) => <StageOf ingestion={ingestion} /> },
  {
    title: "Started",
    secondary: true,
    width: 180,
    cell: ({ createdAt }) => <Time at={createdAt} />,
  },
  {
    title: "Took",
    secondary: true,
    width: 80,
    cell: ({ createdAt, finishedAt }) =>
      finishedAt && duration(Date.parse(finishedAt) - Date.parse(createdAt)),
  },
];

const RUN: Column<Ingestion> = {
  title: "Run",
  secondary: true,
  width: 90,
  cell: ({ runUrl }) =>
    runUrl && (
      <Anchor href={runUrl} target="_blank" size="sm">
        Dagster
      </Anchor>
    ),
};

function Summary({ ingestion }: { ingestion: Ingestion }) {
  const { ref, revision, size, createdBy, stage, current, message, warnings } = ingestion;
  return (
    <>
      <Group gap="xs" align="start">
        <Named
          name={originOf(ingestion)}
          note={[`Revision ${revision}`, size && fileSize(size), createdBy]
            .filter(Boolean)
            .join(" · ")}
          to={stage === "Finished" ? withQuery(`/knowledge/${ref}`, { revision }) : undefined}
        />
        {current && revision > 1 && <Badge>Current</Badge>}
      </Group>
      {[message, ...warnings].filter(Boolean).map((line, index) => (
        <Text
          key={index}
          size="xs"
          mt={2}
          c={stage === "Failed" ? "var(--mantine-color-error)" : undefined}
        >
          {line}
        </Text>
      ))}
    </>
  );
}
