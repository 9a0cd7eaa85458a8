import { Group, Loader, Stack, Text } from "@mantine/core";
import { Ban, Check, TriangleAlert } from "lucide-react";
import type { Schemas } from "@/api/client";
import { duration, humanize } from "@/lib/format";

const ICONS = {
  running: <Loader size={14} />,
  completed: <Check size={14} color="var(--mantine-color-green-text)" />,
  failed: <TriangleAlert size={14} color="var(--mantine-color-error)" />,
  canceled: <Ban size={14} />,
};

export function ToolSteps({ steps }: { steps: Schemas["ToolStep"][] }) {
  if (steps.length === 0) return null;
  return (
    <Stack gap={2} c="dimmed" role="list" aria-label="Tool steps">
      {steps.map((step, index) => (
        <Group key={index} gap={6} wrap="nowrap" align="start" role="listitem">
          <Group h={17}>{ICONS[step.status]}</Group>
          <Text size="xs" style={{ overflowWrap: "anywhere" }}>
            <b style={{ fontWeight: 550 }}>{humanize(step.name)}</b>
            {[
              "",
              step.outcome === "denied" ? "denied" : step.status,
              ...(step.durationMs === null ? [] : [duration(step.durationMs)]),
              ...[step.permission, step.error].filter(Boolean),
            ].join(" · ")}
          </Text>
        </Group>
      ))}
    </Stack>
  );
}
