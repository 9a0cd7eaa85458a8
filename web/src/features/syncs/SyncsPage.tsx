import { Alert, Button, Group, Paper, Stack, Text, TextInput } from "@mantine/core";
import { FolderSync, TriangleAlert } from "lucide-react";
import { act } from "@/api/actions";
import { api, type Schemas } from "@/api/client";
import { confirmAction, openDialog, openForm } from "@/components/dialogs";
import { AddButton, Page, Section } from "@/components/Page";
import { Empty, Loaded } from "@/components/states";
import { Named, Time } from "@/components/values";
import { audienceOf, chosenReaders, type Audience } from "@/features/knowledge/audience";
import { ReadersInput } from "@/features/knowledge/ReadersInput";
import { count } from "@/lib/format";
import { useProject } from "@/shell/session";
import Hidden from "./Hidden";
import { SYNCS, useSyncs } from "./useSyncs";

type Sync = Schemas["SyncView"];

const POLL_MS = 2000;

export default function SyncsPage() {
  const { projectId } = useProject();
  const syncs = useSyncs(POLL_MS);
  return (
    <Page
      title="Synced folders"
      description="Folders on the server whose additions, edits, renames and deletions are followed."
      back={{ to: "/knowledge", label: "Knowledge" }}
      actions={
        syncs.data && <AddButton label="Sync a folder" onClick={() => askForSync(projectId)} />
      }
      width={860}
    >
      <Hidden key={syncs.data?.map((sync) => sync.unconfirmedCount).join()} />
      <Loaded query={syncs}>
        {(all) =>
          all.length > 0 ? (
            all.map((sync) => <SyncCard key={sync.id} sync={sync} />)
          ) : (
            <Paper withBorder>
              <Empty icon={FolderSync} title="No folder is synced">
                Name a folder on the server, such as a mounted shared drive.
              </Empty>
            </Paper>
          )
        }
      </Loaded>
    </Page>
  );
}

function askForSync(projectId: string) {
  openForm({
    title: "Sync a folder",
    initial: { folder: "", audience: audienceOf([]) },
    fields: (field, form) => (
      <>
        <TextInput
          label="Folder on the server"
          placeholder="/srv/handbook"
          required
          data-autofocus
          {...field("folder")}
        />
        <ReadersInput
          description="A restriction that the folder already has stays, unless you choose people."
          target={targetOf(form.values)}
          {...field("audience")}
        />
      </>
    ),
    submitLabel: "Sync",
    submit: async (values) => {
      const readers = await chosenReaders(projectId, values.audience, targetOf(values));
      const body = { folder: values.folder, readers };
      await api.POST(SYNCS, { params: { path: { projectId } }, body });
    },
  });
}

/** Only chosen people replace the folder's readers. */
function targetOf({ folder, audience }: { folder: string; audience: Audience }) {
  return folder && !audience.everyone ? { folder } : {};
}

function SyncCard({ sync }: { sync: Sync }) {
  const params = { path: { projectId: useProject().projectId, id: sync.id } };
  const stop = () =>
    confirmAction({
      title: "Stop syncing this folder?",
      message: "Its sources stay as they are now.",
      label: "Stop syncing",
      run: () => api.DELETE(`${SYNCS}/{id}`, { params }),
    });
  const decide = (remove: boolean) =>
    act(api.POST(`${SYNCS}/{id}/held`, { params, body: { remove, count: sync.heldCount } }));

  return (
    <Section
      title={sync.folder.split("/").at(-1) || "/"}
      description={<span style={{ overflowWrap: "anywhere" }}>{sync.folder}</span>}
      actions={
        <Button variant="default" size="xs" onClick={stop}>
          Stop syncing
        </Button>
      }
    >
      <Stack gap="sm">
        <Group gap="xs">
          <Text size="sm">
            {count(sync.fileCount, "file")} · Checked <Time at={sync.checkedAt} otherwise="soon" />
          </Text>
          {sync.skippedCount > 0 && (
            <Button variant="subtle" size="compact-sm" onClick={() => showSkipped(sync)}>
              {sync.skippedCount.toLocaleString()} skipped
            </Button>
          )}
        </Group>
        {sync.problem && (
          <Alert color="red" icon={<TriangleAlert />} style={{ overflowWrap: "anywhere" }}>
            {sync.problem}
          </Alert>
        )}
        {sync.outdatedCount > 0 && <Outdated sync={sync} />}
        {sync.heldCount > 0 && <Held sync={sync} decide={decide} />}
      </Stack>
    </Section>
  );
}

function Outdated({ sync }: { sync: Sync }) {
  return (
    <Alert
      color="yellow"
      icon={<TriangleAlert />}
      title={`Old text is searched for ${count(sync.outdatedCount, "file")}`}
    >
      {sync.outdated.map(({ path, reason }) => (
        <Text key={path} size="sm" style={{ overflowWrap: "anywhere" }}>
          {path}: {reason}
        </Text>
      ))}
    </Alert>
  );
}

function Held({ sync, decide }: { sync: Sync; decide: (remove: boolean) => unknown }) {
  const more = sync.heldCount > sync.heldNames.length ? ", …" : "";
  return (
    <Alert
      color="yellow"
      icon={<TriangleAlert />}
      title={`${count(sync.heldCount, "file")} are gone`}
    >
      <Stack gap="xs">
        <Text size="sm">Their sources are still searched, in case a drive is only away.</Text>
        <Text size="xs">{sync.heldNames.join(", ") + more}</Text>
        <Group gap="xs">
          <Button size="xs" variant="default" onClick={() => decide(true)}>
            Move to the trash
          </Button>
          <Button size="xs" variant="default" onClick={() => decide(false)}>
            Keep the sources
          </Button>
        </Group>
      </Stack>
    </Alert>
  );
}

function showSkipped({ skipped, skippedCount }: Sync) {
  openDialog("Skipped files", () => (
    <Stack gap="xs">
      {skipped.map(({ path, reason }) => (
        <Named key={path} name={path} note={reason} />
      ))}
      {skippedCount > skipped.length && (
        <Text size="sm">And {(skippedCount - skipped.length).toLocaleString()} more.</Text>
      )}
    </Stack>
  ));
}
