import { Alert, Button, Group, Paper, Radio, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import type { Schemas } from "@/api/client";
import { Changes } from "@/components/Changes";

type Scope = Schemas["ApprovalScope"];

const SCOPES: Record<Scope, string> = {
  ONCE: "Only this once",
  SESSION: "This kind of action, in this conversation",
  ALL_TASKS: "All actions but dangerous ones, in this conversation",
};

// A card can appear under the pointer between the two clicks of a double click.
const UNREAD_MS = 700;

interface Props {
  card: Schemas["ConfirmationCard"];
  busy?: boolean;
  onAnswer: (approved: boolean, scope: Scope) => void;
}

export function ConfirmationCard({ card, busy, onAnswer }: Props) {
  const [scope, setScope] = useState<Scope>("ONCE");
  const [readId, setReadId] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setReadId(card.id), UNREAD_MS);
    return () => clearTimeout(timer);
  }, [card.id]);
  return (
    <Paper withBorder p="md" shadow="xs" role="group" aria-label={`Confirm: ${card.title}`}>
      <Stack gap="sm">
        <div>
          <Text fw={600}>{card.title}</Text>
          <Text size="sm" style={{ overflowWrap: "anywhere" }}>
            {card.preview.summary.replace(`${card.title}: `, "")}
          </Text>
        </div>
        <Changes changes={card.preview.changes} />
        {card.warning && (
          <Alert color={card.dangerous ? "red" : "yellow"} icon={<TriangleAlert />} p="xs">
            {card.warning}
          </Alert>
        )}
        {card.scopes.length > 1 && (
          <Radio.Group
            label="Allow"
            size="xs"
            value={scope}
            onChange={(to) => setScope(to as Scope)}
          >
            <Stack gap={6} mt={4}>
              {card.scopes.map((value) => (
                <Radio size="xs" key={value} value={value} label={SCOPES[value]} />
              ))}
            </Stack>
          </Radio.Group>
        )}
        <Group gap="xs">
          <Button
            color={card.dangerous ? "red" : undefined}
            loading={busy}
            disabled={readId !== card.id}
            onClick={() => onAnswer(true, scope)}
          >
            Confirm
          </Button>
          <Button
            variant="default"
            disabled={busy || readId !== card.id}
            onClick={() => onAnswer(false, "ONCE")}
          >
            Decline
          </Button>
        </Group>
      </Stack>
    </Paper>
  );
}
