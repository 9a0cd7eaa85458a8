import { ArchiveRestore } from "lucide-react";
import { act } from "@/api/actions";
import { api, dataOf, useApi, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { ActionButton } from "@/components/ActionButton";
import type { Column } from "@/components/DataTable";
import { deleteAction } from "@/components/dialogs";
import { List, PAGED, useList } from "@/components/List";
import { Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named, Time } from "@/components/values";
import { count } from "@/lib/format";
import { useProject } from "@/shell/session";

const TRASH = "/project/{projectId}/trash";
const REFS_PER_REQUEST = 200;

async function restore(projectId: string, refs: string[]) {
  await api.POST(`${TRASH}/restore`, { params: { path: { projectId } }, body: { refs } });
  reportChange("knowledge.updated", { name: count(refs.length, "source") });
}

async function restoreAll(projectId: string) {
  const params = { path: { projectId }, query: { limit: REFS_PER_REQUEST } };
  const { items, total } = await dataOf(api.GET(TRASH, { params }));
  const refs = items.map(({ ref }) => ref);
  if (refs.length > 0) await restore(projectId, refs);
  if (total > refs.length) await restoreAll(projectId);
}

export default function TrashPage() {
  const { projectId, canEdit } = useProject();
  const list = useList();
  const path = { projectId };
  const trash = useApi("get", TRASH, { params: { path, query: list.query } }, PAGED);
  return (
    <Page
      title="Trash"
      description="Sources whose file left a synced folder, or whose page is gone. They are not searched."
      back={{ to: "/knowledge", label: "Knowledge" }}
      actions={
        canEdit &&
        Boolean(trash.data?.total) && (
          <ActionButton
            leftSection={<ArchiveRestore />}
            run={() => restoreAll(projectId)}
            done="Restored"
          >
            Restore all
          </ActionButton>
        )
      }
    >
      <List
        query={trash}
        list={list}
        empty={<Empty icon={ArchiveRestore} title="The trash is empty" />}
        columns={COLUMNS}
        keyOf={(source) => source.ref}
        nameOf={(source) => source.name}
        actions={({ ref, name }) => [
          canEdit && {
            label: "Restore",
            icon: ArchiveRestore,
            run: () => act(restore(projectId, [ref]), `Restored ${name}`),
          },
          canEdit &&
            deleteAction(name, "It can then no longer be restored.", () =>
              api.POST(`${TRASH}/delete`, { params: { path }, body: { refs: [ref] } }),
            ),
        ]}
      />
    </Page>
  );
}

const COLUMNS: Column<Schemas["TrashedSource"]>[] = [
  {
    title: "Name",
    cell: ({ name, folder }) => <Named name={name} note={folder !== "/" && folder} />,
  },
  { title: "Removed", secondary: true, width: 190, cell: (row) => <Time at={row.removedAt} /> },
  { title: "Kept until", width: 190, cell: (row) => <Time at={row.restorableUntil} /> },
];
