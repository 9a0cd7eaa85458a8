import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { EyeOff } from "lucide-react";
import { api, useApi, type Schemas } from "@/api/client";
import { ActionButton } from "@/components/ActionButton";
import { confirmAction } from "@/components/dialogs";
import { Named } from "@/components/values";
import { FOLLOWS_INGESTIONS } from "@/features/knowledge/progress";
import { count } from "@/lib/format";
import { withQuery } from "@/shell/places";
import { useProject } from "@/shell/session";

const UNCONFIRMED = "/project/{projectId}/access/unconfirmed";
const SHOWN = 5;

interface Question {
  name: string;
  note: string;
  to: string;
  sourceCount: number;
  refs: string[];
  folders: string[];
}

/** Asks about what a sync hid because it could not tell: one source, or all of the project. */
export default function Hidden({ source }: { source?: Schemas["SourceView"] }) {
  const { projectId, canEdit } = useProject();
  const params = { path: { projectId } };
  const { data } = useApi(
    "get",
    UNCONFIRMED,
    { params },
    { ...FOLLOWS_INGESTIONS, enabled: canEdit },
  );
  const questions = (data ? questionsIn(data) : []).filter(
    ({ refs, folders }) =>
      !source || refs.includes(source.ref) || folders.some((one) => source.folder.startsWith(one)),
  );
  if (questions.length === 0) return null;

  const rest = questions.slice(SHOWN);
  const others = {
    name: `${rest.length.toLocaleString()} more`,
    note: rest.map(({ name }) => name).join(", "),
    sourceCount: rest.reduce((sum, one) => sum + one.sourceCount, 0),
    refs: rest.flatMap(({ refs }) => refs),
    folders: rest.flatMap(({ folders }) => folders),
  };
  return (
    <Alert color="yellow" icon={<EyeOff />} title="Should these stay hidden?">
      <Stack gap="xs">
        <Text size="sm">
          A sync could not tell whether they are restricted files or folders under new names, so it
          gave them the same readers.
        </Text>
        {questions.slice(0, SHOWN).map((question) => (
          <Row key={question.to} {...question} />
        ))}
        {rest.length > 0 && <Row {...others} />}
      </Stack>
    </Alert>
  );
}

function questionsIn({ folders, sources }: Schemas["Unconfirmed"]): Question[] {
  return [
    ...folders.map(({ folder, sourceCount }) => ({
      name: folder,
      note: `A folder with ${count(sourceCount, "source")}`,
      to: withQuery("/knowledge", { folder }),
      sourceCount,
      refs: [],
      folders: [folder],
    })),
    ...sources.map(({ ref, name, folder }) => ({
      name,
      note: folder,
      to: `/knowledge/${ref}?tab=access`,
      sourceCount: 1,
      refs: [ref],
      folders: [],
    })),
  ];
}

function Row({ sourceCount, refs, folders, ...named }: Omit<Question, "to"> & { to?: string }) {
  const params = { path: { projectId: useProject().projectId } };
  const answer = (keep: boolean) =>
    api.POST(UNCONFIRMED, { params, body: { keep, refs, folders } });
  const open = () =>
    confirmAction({
      title: `Open ${named.name}?`,
      message: `This opens ${count(sourceCount, "source")} to every member of the project, except where another restriction applies.`,
      label: "Open",
      run: () => answer(false),
    });
  return (
    <Group gap="xs" role="group" aria-label={named.name}>
      <div style={{ flex: "1 1 12rem" }}>
        <Named {...named} />
      </div>
      <ActionButton size="xs" run={() => answer(true)}>
        Keep hidden
      </ActionButton>
      <Button size="xs" variant="default" onClick={open}>
        Open
      </Button>
    </Group>
  );
}
