/** The dialogs that change who may see several sources, or a folder. */
import { Stack, Text } from "@mantine/core";
import { api, dataOf, type Schemas } from "@/api/client";
import { openForm } from "@/components/dialogs";
import { count } from "@/lib/format";
import { updateSources } from "./actions";
import { audienceOf, chosenReaders, EVERYONE, type Audience } from "./audience";
import { inBatches } from "./batches";
import { ReaderNames, ReadersInput } from "./ReadersInput";

type Shared = Schemas["SharedAccess"];

const SHOWN = 8;

/** The readers that a new choice replaces: the source's own, or those that its file came with. */
export function ownReaders({ readers, folders }: Schemas["SourceAccess"]) {
  return readers.length > 0 ? readers : (folders.find((one) => one.inherited)?.readers ?? []);
}

export async function restrictSources(projectId: string, refs: string[]) {
  const groups = await presentAccess(projectId, refs);
  const choices = new Set(groups.map((group) => ownReaders(group).join()));
  const audience: Audience =
    choices.size === 1 ? audienceOf(ownReaders(groups[0]!)) : { everyone: null, readers: [] };
  openForm({
    title: `Set access to ${count(refs.length, "source")}`,
    initial: { audience },
    fields: (field) => (
      <>
        <PresentAccess groups={groups} />
        <ReadersInput
          description="This replaces each source's present choice."
          target={{ refs }}
          {...field("audience")}
        />
      </>
    ),
    submit: async (values) => {
      const readers = await chosenReaders(projectId, values.audience, { refs });
      await updateSources(projectId, refs, { readers });
    },
    done: "Access saved",
  });
}

export async function restrictFolder(projectId: string, folder: string) {
  const params = { path: { projectId } };
  const all = await dataOf(api.GET("/project/{projectId}/folders/access", { params }));
  const own = all.find((entry) => entry.folder === folder);
  const others = all.filter((entry) => entry !== own && folder.startsWith(entry.folder));
  openForm({
    title: `Access to ${folder}`,
    initial: { audience: audienceOf(own?.readers ?? []) },
    fields: (field) => (
      <>
        {others.map((entry, index) => (
          <Text key={index} size="sm">
            The folder {entry.folder} also limits it, to <ReaderNames readers={entry.readers} />.
          </Text>
        ))}
        <ReadersInput
          description="Holds for everything in the folder, now and later."
          target={{ folder }}
          {...field("audience")}
        />
      </>
    ),
    submit: async ({ audience }) => {
      const readers = await chosenReaders(projectId, audience, { folder });
      await api.PUT("/project/{projectId}/folders/access", { params, body: { folder, readers } });
    },
    done: "Access saved",
  });
}

async function presentAccess(projectId: string, refs: string[]) {
  const params = { path: { projectId } };
  const parts = await inBatches(refs, (batch) =>
    dataOf(api.POST("/project/{projectId}/access/summary", { params, body: { refs: batch } })),
  );
  const alike = Map.groupBy(parts.flat(), (one) => JSON.stringify([one.readers, one.folders]));
  return [...alike.values()].map((same) => ({
    ...same[0]!,
    sourceCount: same.reduce((sum, one) => sum + one.sourceCount, 0),
  }));
}

function PresentAccess({ groups }: { groups: Shared[] }) {
  const rest = groups.slice(SHOWN).reduce((sum, group) => sum + group.sourceCount, 0);
  return (
    <Stack gap={2} component="section" aria-label="At present">
      <Text size="sm" fw={500}>
        At present
      </Text>
      {groups.slice(0, SHOWN).map((group, index) => (
        <Text key={index} size="sm">
          {count(group.sourceCount, "source")}: <Limits access={group} />
        </Text>
      ))}
      {rest > 0 && <Text size="sm">{count(rest, "source")}: other choices</Text>}
    </Stack>
  );
}

function Limits({ access: { readers, folders } }: { access: Shared }) {
  const limits = [...(readers.length > 0 ? [{ readers, folder: "" }] : []), ...folders];
  if (limits.length === 0) return EVERYONE.toLowerCase();
  return limits.map((limit, index) => (
    <span key={index}>
      {index > 0 && "; and "}only <ReaderNames readers={limit.readers} />
      {limit.folder && ` (folder ${limit.folder})`}
    </span>
  ));
}
