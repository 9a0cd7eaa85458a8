import { Button, Checkbox, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { FileText, FolderLock, Globe, Lock, Settings2, Trash2 } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, type Schemas } from "@/api/client";
import type { Column } from "@/components/DataTable";
import { ChoiceFilter, List, PAGED, TextFilter, useList } from "@/components/List";
import { Page } from "@/components/Page";
import { Named, Status, Tags, Time } from "@/components/values";
import { count } from "@/lib/format";
import { notifyFailed } from "@/lib/notify";
import { useUrlState } from "@/lib/useUrlState";
import { useProject } from "@/shell/session";
import { Slot } from "@/shell/Slot";
import { restrictFolder } from "./access";
import { deleteSources, useFolders } from "./actions";
import { AddFiles, NoSources } from "./AddFiles";
import { BulkActions } from "./BulkActions";
import { describeSize } from "./describe";
import { FOLLOWS_INGESTIONS, useActiveIngestions, StageOf } from "./progress";

type Source = Schemas["SourceView"];
type Filters = { q: string; folder: string; tag: string; generated: string };

async function listSources(projectId: string, { generated, ...filters }: Partial<Filters>) {
  const query = { ...filters, matchGenerated: Boolean(generated) };
  const { data = [], response } = await api.GET("/project/{projectId}/knowledgeSpecifications", {
    params: { path: { projectId }, query },
  });
  return { items: data, total: Number(response.headers.get("X-Total-Count")) };
}

export default function KnowledgePage() {
  const { projectId, canEdit } = useProject();
  const navigate = useNavigate();
  const list = useList<Filters>("q", "folder", "tag", "generated");
  const sources = useQuery({
    queryKey: ["sources", projectId, list.query],
    queryFn: () => listSources(projectId, list.query),
    ...PAGED,
    ...FOLLOWS_INGESTIONS,
  });
  const total = sources.data?.total ?? 0;
  const [refs, select] = useSelection(JSON.stringify(list.filters));
  const selectAll = async () =>
    select((await listSources(projectId, list.filters)).items.map(({ ref }) => ref));

  return (
    <Page
      title="Knowledge"
      description={
        total > 0 && !list.filtered
          ? `${count(total, "source")} to search and ask about.`
          : "The documents to search and ask about."
      }
      actions={
        <>
          <Slot name="knowledgeActions" />
          {canEdit && <AddFiles into={list.filters.folder} />}
        </>
      }
    >
      <Slot name="knowledgeNotices" />
      <List
        query={sources}
        list={list}
        toolbar={<Toolbar folder={list.filters.folder} />}
        empty={<NoSources />}
        columns={COLUMNS}
        keyOf={(source) => source.ref}
        nameOf={(source) => source.name}
        selection={canEdit ? { keys: refs, set: select } : undefined}
        actions={({ ref, name }) => [
          canEdit && {
            label: "Settings",
            icon: Settings2,
            run: () => navigate(`/knowledge/${ref}?tab=settings`),
          },
          canEdit && {
            label: "Access",
            icon: Lock,
            run: () => navigate(`/knowledge/${ref}?tab=access`),
          },
          canEdit && {
            label: "Delete",
            icon: Trash2,
            danger: true,
            run: () => deleteSources(projectId, [ref], name, () => select([])),
          },
        ]}
      />
      {refs.length > 0 && (
        <BulkActions refs={refs} total={total} selectAll={selectAll} clear={() => select([])} />
      )}
    </Page>
  );
}

/** A selection ends with its filter, so that a bulk action never reaches rows filtered away. */
function useSelection(filter: string) {
  const [selection, setSelection] = useState({ filter, refs: [] as string[] });
  if (selection.filter !== filter) setSelection({ filter, refs: [] });
  return [selection.refs, (refs: string[]) => setSelection({ filter, refs })] as const;
}

function Toolbar({ folder }: { folder?: string }) {
  const { projectId, canEdit } = useProject();
  const folders = useFolders();
  const [params, change] = useUrlState();
  return (
    <>
      <TextFilter name="q" label="Filter by name" />
      <TextFilter name="tag" label="Tag" narrow />
      {(folders.length > 0 || folder) && (
        <ChoiceFilter name="folder" label="Folder" data={folders} />
      )}
      {folder && canEdit && (
        <Button
          variant="default"
          leftSection={<FolderLock />}
          onClick={() => restrictFolder(projectId, folder).catch(notifyFailed)}
        >
          Folder access
        </Button>
      )}
      {(params.has("q") || params.has("generated")) && (
        <Checkbox
          label="Also in generated descriptions"
          checked={params.has("generated")}
          onChange={({ currentTarget }) =>
            change({ generated: currentTarget.checked ? "true" : null, offset: null })
          }
        />
      )}
    </>
  );
}

const COLUMNS: Column<Source>[] = [
  { title: "Name", cell: (source) => <NameOf source={source} /> },
  { title: "Status", width: 130, cell: (source) => <StatusOf source={source} /> },
  {
    title: "Size",
    secondary: true,
    width: 170,
    cell: (source) => (
      <Text size="sm" c="dimmed">
        {describeSize(source)}
      </Text>
    ),
  },
  {
    title: "Updated",
    secondary: true,
    width: 180,
    cell: (source) => <Time at={source.updatedAt} />,
  },
];

function NameOf({ source }: { source: Source }) {
  const Icon = source.type === "url" ? Globe : FileText;
  const note = [source.folder !== "/" && source.folder, source.description]
    .filter(Boolean)
    .join(" · ");
  return (
    <Group gap="sm" wrap="nowrap">
      <Icon size={18} color="var(--mantine-color-dimmed)" />
      <Named name={source.name} note={note} to={`/knowledge/${source.ref}`} />
      {source.restricted && <Lock size={14} role="img" aria-label="Restricted" />}
      <Tags values={source.tags} />
    </Group>
  );
}

function StatusOf({ source }: { source: Source }) {
  const ingestion = useActiveIngestions().data?.items.find(({ ref }) => ref === source.ref);
  if (ingestion) return <StageOf ingestion={ingestion} />;
  if (source.problem) return <Status value="problem" />;
  return <Status value={source.state === "pending" ? "waiting" : source.live ? "live" : "ready"} />;
}
