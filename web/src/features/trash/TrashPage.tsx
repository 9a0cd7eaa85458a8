import { ArchiveRestore, Trash2 } from "lucide-react";
import { act } from "@/api/actions";
import { api, dataOf, useApi, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { ActionButton } from "@/components/ActionButton";
import type { Column } from "@/components/DataTable";
import { confirmAction, deleteAction } from "@/components/dialogs";
import { List, PAGED, useList } from "@/components/List";
import { Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named, Time } from "@/components/values";
import { inBatches } from "@/features/knowledge/batches";
import { count } from "@/lib/format";
import { useProject } from "@/shell/session";

const TRASH = "/project/{projectId}/trash";
const PER_REQUEST = 1000;

async function restore(projectId: string, refs: string[]) {
  await api.POST(`${TRASH}/restore`, { params: { path: { projectId } }, body: { refs } });
  reportChange("knowledge.updated", { name: count(refs.length, "source") });
}

function erase(projectId: string, refs: string[]) {
  return api.POST(`${TRASH}/delete`, { params: { path: { projectId } }, body: { refs } });
}

async function allRefs(projectId: string, offset = 0): Promise<string[]> {
  const params = { path: { projectId }, query: { offset, limit: PER_REQUEST } };
  const { items, total } = await dataOf(api.GET(TRASH, { params }));
  const next = offset + PER_REQUEST;
  return [...items.map(({ ref }) => ref), ...(next < total ? await allRefs(projectId, next) : [])];
}

async function restoreAll(projectId: string) {
  await inBatches(await allRefs(projectId), (refs) => restore(projectId, refs));
}

/** Erases only what was counted, and nothing that is deleted while the question is open. */
async function askToEmpty(projectId: string) {
  const refs = await allRefs(projectId);
  confirmAction({
    title: `Erase ${count(refs.length, "source")} for good?`,
    message: "Nothing of this can be restored.",
    label: "Erase",
    run: () => inBatches(refs, (batch) => erase(projectId, batch)),
  });
}

export default function TrashPage() {
  const { projectId, canEdit } = useProject();
  const list = useList();
  const path = { projectId };
  const trash = useApi("get", TRASH, { params: { path, query: list.query } }, PAGED);
  return (
    <Page
      title="Trash"
      description="Sources that were deleted, or whose file or page is gone. They are not searched."
      back={{ to: "/knowledge", label: "Knowledge" }}
      actions={
        canEdit &&
        Boolean(trash.data?.total) && (
          <>
            <ActionButton leftSection={<Trash2 />} run={() => askToEmpty(projectId)}>
              Empty the trash
            </ActionButton>
            <ActionButton
              leftSection={<ArchiveRestore />}
              run={() => restoreAll(projectId)}
              done="Restored"
            >
              Restore all
            </ActionButton>
          </>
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
            deleteAction(name, "It can then no longer be restored.", () => erase(projectId, [ref])),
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
