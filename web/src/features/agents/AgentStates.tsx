import { Badge, Group } from "@mantine/core";
import type { AgentProps } from "./api";

export function AgentStates({ agent: { published, preview, latest } }: AgentProps) {
  const draft = latest !== published && latest !== preview && latest;
  const badges = [
    [published, "Published", "green"],
    [preview, "Preview", "yellow"],
    [draft, "Draft", "gray"],
  ] as const;
  return (
    <Group gap={4}>
      {badges.map(
        ([number, state, color]) =>
          number && (
            <Badge key={state} color={color} miw="max-content">
              {state} {number}
            </Badge>
          ),
      )}
    </Group>
  );
}
