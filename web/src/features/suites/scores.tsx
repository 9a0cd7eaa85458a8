import { Alert, Badge, Group, Paper, Progress, SimpleGrid, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { Status } from "@/components/values";
import { count } from "@/lib/format";
import { isUnderWay, type Run } from "./api";

export function percent(share: number | null) {
  return share === null ? "—" : `${Math.round(share * 100)}%`;
}

function mrr(value: number | null) {
  return value?.toFixed(2) ?? "—";
}

export function describeScores({ hitRate, mrr: rank, passRate }: Schemas["Scores"]) {
  const parts = [
    hitRate !== null && `Hit rate ${percent(hitRate)} · MRR ${mrr(rank)}`,
    passRate !== null && `Answers ${percent(passRate)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function Expected({ of }: { of: Schemas["ShownCase"] }) {
  if (!of.sourceRef) return "—";
  return `${of.sourceName ?? "A deleted source"}${of.page ? `, page ${of.page}` : ""}`;
}

export function RunState({ run }: { run: Run }) {
  return (
    <Group gap={6}>
      <Status value={run.state} />
      {run.worse > 0 && <Badge color="red">{run.worse} worse</Badge>}
    </Group>
  );
}

export function RunScores({ run }: { run: Run }) {
  const { scores, previous } = run;
  const verdicts = scores.passed + scores.failed;
  const judged = verdicts ? `${scores.passed} of ${verdicts} passed` : "No verdicts";
  const figures = [
    ["Hit rate", (of) => percent(of.hitRate), `Source in the top ${run.topK}`],
    ["MRR", (of) => mrr(of.mrr), "1 if it always comes first"],
    [
      "Right answers",
      (of) => percent(of.passRate),
      scores.errors ? `${judged}, ${scores.errors} not judged` : judged,
    ],
  ] satisfies [string, (of: Schemas["Scores"]) => string, string][];
  return (
    <Stack gap="sm">
      {isUnderWay(run) && (
        <div role="status">
          <Text size="sm" c="dimmed" mb={4}>
            {run.state === "queued" ? "Waiting for a worker" : `${run.done} of ${run.total} done`}
          </Text>
          <Progress aria-label="Progress of the run" value={(100 * run.done) / run.total} />
        </div>
      )}
      {run.message && (
        <Alert p="sm" color={run.state === "failed" ? "red" : "yellow"}>
          {run.message}
          {run.state === "failed" && ` ${run.done} of ${run.total} questions were done.`}
        </Alert>
      )}
      <SimpleGrid type="container" cols={{ base: 1, "420px": 3 }} spacing="sm">
        {figures.map(([label, show, note]) => (
          <Paper key={label} withBorder p="sm" role="group" aria-label={label}>
            <Text size="sm" fw={550}>
              {label}
            </Text>
            <Group gap="xs" align="baseline">
              <Text fz={26} fw={650}>
                {show(scores)}
              </Text>
              {previous && !isUnderWay(run) && ![show(scores), "—"].includes(show(previous)) && (
                <Text size="sm" c="dimmed">
                  was {show(previous)}
                </Text>
              )}
            </Group>
            <Text size="xs" c="dimmed">
              {note}
            </Text>
          </Paper>
        ))}
      </SimpleGrid>
      {run.hidden > 0 && (
        <Text size="sm" c="dimmed">
          Left out, wholly or in part: {count(run.hidden, "question")} that drew on sources you may
          not read.
        </Text>
      )}
    </Stack>
  );
}
