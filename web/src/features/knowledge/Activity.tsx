import { Anchor, Box, Button, Group, Loader, Paper, Stack, Text } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { act } from "@/api/actions";
import type { Schemas } from "@/api/client";
import { count } from "@/lib/format";
import { useStore } from "@/lib/Store";
import { useProject } from "@/shell/session";
import {
  Bar,
  FOLLOWS_INGESTIONS,
  onIngestion,
  originOf,
  StageOf,
  useIngestions,
  useWatchedIngestions,
  type Ingestion,
} from "./progress";
import { forget, retryUpload, uploads, type Upload } from "./uploads";

const SHOWN = 5;

/** Files on their way in and those that failed: of one source, or of the whole project. */
export default function Activity({ source }: { source?: Schemas["SourceView"] }) {
  const { projectId, canEdit } = useProject();
  const own = useStore(uploads, "all").filter(
    (upload) => upload.projectId === projectId && (!source || upload.ref === source.ref),
  );
  const { items: active = [], total = 0 } = useWatchedIngestions(source?.ref) ?? {};
  return (
    <>
      <UnderWay unsent={own.filter((upload) => !upload.refusal)} active={active} total={total} />
      {canEdit && (
        <Failures
          sourceRef={source?.ref}
          refused={own.filter((upload) => upload.refusal)}
          active={active}
        />
      )}
    </>
  );
}

function UnderWay({
  unsent,
  active,
  total,
}: {
  unsent: Upload[];
  active: Ingestion[];
  total: number;
}) {
  if (unsent.length + total === 0) return null;
  const waiting = unsent.filter((upload) => upload.sent === undefined);
  const summary = [
    unsent.length > 0 && `${count(unsent.length, "file")} to upload; keep this tab open.`,
    total > 0 && `Processing ${count(total, "file")}.`,
  ];
  const stop = waiting.length > 0 && <Small onClick={() => forget(waiting)}>Stop uploading</Small>;
  return (
    <Panel
      icon={<Loader size={16} />}
      title={summary.filter(Boolean).join(" ")}
      actions={stop}
      label="Progress"
    >
      {unsent
        .filter((upload) => upload.sent !== undefined)
        .map(({ id, file, sent }) => (
          <Row key={id} name={file.name}>
            <Bar label="Uploading" fraction={sent} />
          </Row>
        ))}
      {active
        .filter(({ stage, message }) => stage !== "Initializing" || message)
        .slice(0, SHOWN)
        .map((ingestion) => (
          <Row key={ingestion.id} name={originOf(ingestion)} note={ingestion.message}>
            <StageOf ingestion={ingestion} />
          </Row>
        ))}
    </Panel>
  );
}

function Failures({
  sourceRef,
  refused,
  active,
}: {
  sourceRef?: string;
  refused: Upload[];
  active: Ingestion[];
}) {
  const { projectId } = useProject();
  const [seenUpTo, setSeenUpTo] = useLocalStorage({
    key: `failures-seen ${projectId} ${sourceRef ?? ""}`,
    defaultValue: 0,
    getInitialValueInEffect: false,
  });
  const { items = [] } =
    useIngestions({ state: "failed", ref: sourceRef }, FOLLOWS_INGESTIONS).data ?? {};
  const endOf = (ingestion: Ingestion) => Date.parse(ingestion.finishedAt!);
  const isLatest = (ingestion: Ingestion) =>
    [...active, ...items].find(({ ref }) => ref === ingestion.ref) === ingestion;
  const failed = items.filter((one) => one.canRetry && endOf(one) > seenUpTo && isLatest(one));
  if (failed.length + refused.length === 0) return null;

  const dismiss = () => {
    forget(refused);
    setSeenUpTo(Math.max(seenUpTo, ...failed.map(endOf)));
  };
  return (
    <Panel
      icon={<CircleAlert color="var(--mantine-color-error)" />}
      title={`${count(failed.length + refused.length, "file")} could not be added`}
      actions={<Small onClick={dismiss}>Dismiss</Small>}
      label="Failures"
    >
      {refused.map((upload) => (
        <Row key={upload.id} name={upload.file.name} note={upload.refusal}>
          <Small onClick={() => retryUpload(upload)}>Retry</Small>
        </Row>
      ))}
      {failed.slice(0, SHOWN).map((ingestion) => (
        <Row key={ingestion.id} name={originOf(ingestion)} note={ingestion.message}>
          <Small onClick={() => act(onIngestion(projectId, ingestion, "retry"))}>Retry</Small>
        </Row>
      ))}
      {failed.length > SHOWN && (
        <Anchor component={Link} to="/history?state=failed" size="sm">
          See all failures
        </Anchor>
      )}
    </Panel>
  );
}

function Panel(props: {
  icon: ReactNode;
  title: string;
  label: string;
  actions: ReactNode;
  children: ReactNode;
}) {
  return (
    <Paper
      withBorder
      px="md"
      py="sm"
      bg="var(--surface)"
      component="section"
      aria-label={props.label}
    >
      <Group gap="xs" wrap="nowrap" mih={30}>
        {props.icon}
        <Text size="sm" fw={600} flex={1} role="status">
          {props.title}
        </Text>
        {props.actions}
      </Group>
      <Stack gap={6} pl={26} mah={280} style={{ overflowY: "auto" }}>
        {props.children}
      </Stack>
    </Paper>
  );
}

function Row({
  name,
  note,
  children,
}: {
  name: string;
  note?: string | null;
  children: ReactNode;
}) {
  return (
    <Group wrap="nowrap" mt={4}>
      <Box flex={1} miw={0}>
        <Text size="sm" truncate>
          {name}
        </Text>
        <Text size="xs" c="dimmed">
          {note}
        </Text>
      </Box>
      {children}
    </Group>
  );
}

function Small(props: { onClick: () => unknown; children: string }) {
  return <Button size="xs" variant="default" flex="none" {...props} />;
}
