import { Paper, SimpleGrid, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { count, duration } from "@/lib/format";
import { Chart, compact, type Series } from "./Chart";
import type { Overview } from "./selection";

const time = (milliseconds: number | null) =>
  milliseconds === null ? "—" : duration(milliseconds);

export function Totals({ totals }: { totals: Schemas["Totals"] }) {
  const figures = {
    Conversations: [totals.conversations, count(totals.questions, "question")],
    Users: [totals.users, "who asked an agent"],
    "Median latency": [time(totals.medianLatencyMs), `95% within ${time(totals.p95LatencyMs)}`],
    Tokens: [
      compact(totals.inputTokens + totals.outputTokens),
      `${compact(totals.inputTokens)} in, ${compact(totals.outputTokens)} out`,
    ],
    "Thumbs up": [totals.thumbsUp, `${totals.thumbsDown.toLocaleString()} down`],
    "Cited nothing": [totals.uncited, `${totals.unfinished.toLocaleString()} unfinished`],
  };
  return (
    <SimpleGrid type="container" cols={{ base: 2, "480px": 3, "900px": 6 }} spacing="sm">
      {Object.entries(figures).map(([label, [value, note]]) => (
        <Paper key={label} withBorder p="md" role="group" aria-label={label}>
          <Text size="sm" c="dimmed">
            {label}
          </Text>
          <Text fz={26} fw={620} lh={1.3}>
            {value?.toLocaleString()}
          </Text>
          <Text size="xs" c="dimmed">
            {note}
          </Text>
        </Paper>
      ))}
    </SimpleGrid>
  );
}

const CHARTS: Record<string, Series[]> = {
  Conversations: [{ label: "Conversations", of: (period) => period.conversations }],
  Users: [{ label: "Users", of: (period) => period.users }],
  Answers: [
    { label: "Cited", of: (period) => period.questions - period.uncited - period.unfinished },
    { label: "Cited nothing", color: "yellow", of: (period) => period.uncited },
    { label: "Unfinished", color: "gray", of: (period) => period.unfinished },
  ],
  Latency: [{ label: "Mean", of: (period) => period.meanLatencyMs ?? 0 }],
  Tokens: [
    { label: "In", of: (period) => period.inputTokens },
    { label: "Out", color: "yellow", of: (period) => period.outputTokens },
  ],
  Thumbs: [
    { label: "Up", of: (period) => period.thumbsUp },
    { label: "Down", color: "red", of: (period) => period.thumbsDown },
  ],
};

export function Charts({ overview }: { overview: Overview }) {
  return (
    <SimpleGrid type="container" cols={{ base: 1, "600px": 2, "1000px": 3 }} spacing="sm">
      {Object.entries(CHARTS).map(([title, series]) => (
        <Chart
          key={title}
          title={`${title} by ${overview.periodDays === 1 ? "day" : "week"}`}
          periods={overview.periods}
          series={series}
          format={title === "Latency" ? duration : compact}
        />
      ))}
    </SimpleGrid>
  );
}
