import { Progress, Stack, Text } from "@mantine/core";
import { useEffect } from "react";
import { api, queryClient, useApi, type Schemas } from "@/api/client";
import { Status } from "@/components/values";
import { useStore } from "@/lib/Store";
import { useProject } from "@/shell/session";
import { uploads } from "./uploads";

export type Ingestion = Schemas["IngestionView"];

export const INGESTIONS = "/project/{projectId}/ingestions";
const [BUSY_POLL_MS, IDLE_POLL_MS] = [700, 10_000];

/** Marks a query that ingestions change, so that it reloads while they are watched. */
export const FOLLOWS_INGESTIONS = { meta: { followsIngestions: true } };

export function useIngestions(query: { state: "active" | "failed"; ref?: string }, options = {}) {
  const path = { projectId: useProject().projectId };
  return useApi("get", INGESTIONS, { params: { path, query: { ...query, limit: 100 } } }, options);
}

/** What `useWatchedIngestions` last saw. */
export function useActiveIngestions(ref?: string) {
  return useIngestions({ state: "active", ref }, { enabled: false });
}

/** Polls the waiting and running ingestions of a source, or of the whole project. */
export function useWatchedIngestions(ref?: string) {
  const sending = useStore(uploads, "all").some((upload) => !upload.refusal);
  const busy = Boolean(useActiveIngestions(ref).data?.total) || sending;
  const refetchInterval = busy ? BUSY_POLL_MS : IDLE_POLL_MS;
  const { data, dataUpdatedAt } = useIngestions({ state: "active", ref }, { refetchInterval });
  // After every answer, so that no list is older than the news that all is done.
  useEffect(() => {
    if (!dataUpdatedAt) return;
    void queryClient.invalidateQueries(
      { predicate: ({ meta }) => meta?.followsIngestions === true },
      { cancelRefetch: !busy },
    );
  }, [dataUpdatedAt, busy]);
  return data;
}

export function onIngestion(
  projectId: string,
  { id }: Ingestion,
  verb: "cancel" | "retry" | "restore",
) {
  return api.POST(`${INGESTIONS}/{ingestionId}/${verb}`, {
    params: { path: { projectId, ingestionId: id } },
  });
}

export function Bar({ label, fraction }: { label: string; fraction?: number | null }) {
  const percent = typeof fraction === "number" ? Math.round(fraction * 100) : undefined;
  return (
    <Stack gap={3} w={104} flex="none">
      <Text size="xs" c="dimmed">
        {label} {percent !== undefined && `${percent}%`}
      </Text>
      <Progress size={4} aria-label={label} value={percent ?? 0} transitionDuration={300} />
    </Stack>
  );
}

export function StageOf({ ingestion: { stage, progress, finishedAt } }: { ingestion: Ingestion }) {
  if (finishedAt) return <Status value={stage} />;
  return stage === "Initializing" ? (
    <Status value="waiting" />
  ) : (
    <Bar label={stage} fraction={progress} />
  );
}

/** The file's name, or the web page's address. */
export function originOf({ url, filename }: Ingestion) {
  return url ?? filename;
}
