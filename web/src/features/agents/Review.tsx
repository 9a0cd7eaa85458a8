import { Paper, Stack, Text } from "@mantine/core";
import { Sparkles } from "lucide-react";
import { api, dataOf, type Schemas } from "@/api/client";
import { ActionButton } from "@/components/ActionButton";
import { openDialog } from "@/components/dialogs";
import { humanize } from "@/lib/format";
import { useSession } from "@/shell/session";
import { at, type AgentProps } from "./api";

export function ReviewButton({ agent }: AgentProps) {
  const showReview = async () => {
    const review = await dataOf(
      api.POST("/project/{projectId}/agents/{agentId}/review", at(agent)),
    );
    openDialog("Quality review", () => <Findings review={review} />, "lg");
  };
  if (!useSession().me.providerConfigured) return null;
  return (
    <ActionButton leftSection={<Sparkles />} run={showReview}>
      Review quality
    </ActionButton>
  );
}

function Findings({ review }: { review: Schemas["QualityReview"] }) {
  return (
    <Stack gap="sm">
      <Text size="sm">{review.summary}</Text>
      {review.findings.map(({ field, problem, fix }, index) => (
        <Paper key={index} withBorder p="sm">
          <Text size="sm" fw={550}>
            {humanize(field)}: {problem}
          </Text>
          <Text size="sm" c="dimmed">
            {fix}
          </Text>
        </Paper>
      ))}
    </Stack>
  );
}
