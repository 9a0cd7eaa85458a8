import { Button, Group, Paper, Text } from "@mantine/core";
import { Bot, BotOff, Lock, Tag, Trash2 } from "lucide-react";
import { act } from "@/api/actions";
import { ActionButton } from "@/components/ActionButton";
import { ActionMenu } from "@/components/ActionMenu";
import { notifyFailed } from "@/lib/notify";
import { useProject } from "@/shell/session";
import { restrictSources } from "./access";
import { deleteSources, tagSources, updateSources } from "./actions";

interface Props {
  refs: string[];
  total: number;
  selectAll: () => Promise<unknown>;
  clear: () => void;
}

export function BulkActions({ refs, total, selectAll, clear }: Props) {
  const { projectId } = useProject();
  const offer = (isGlobal: boolean) =>
    act(updateSources(projectId, refs, { changes: { isGlobal } }), "Saved");
  const small = { size: "xs", variant: "default" } as const;
  return (
    <Paper
      withBorder
      shadow="md"
      p="xs"
      pl="md"
      pos="sticky"
      bottom={16}
      mx="auto"
      role="group"
      aria-label="Selected sources"
    >
      <Group gap="xs" justify="center">
        <Text size="sm" fw={550}>
          {refs.length.toLocaleString()} selected
        </Text>
        {refs.length < total && (
          <ActionButton size="xs" variant="subtle" run={selectAll}>
            Select all {total.toLocaleString()}
          </ActionButton>
        )}
        <Button size="xs" variant="subtle" onClick={clear}>
          Clear
        </Button>
        <Button
          {...small}
          leftSection={<Lock size={14} />}
          onClick={() => restrictSources(projectId, refs).catch(notifyFailed)}
        >
          Set access
        </Button>
        <Button
          {...small}
          leftSection={<Trash2 size={14} />}
          onClick={() => deleteSources(projectId, refs, undefined, clear)}
        >
          Delete
        </Button>
        <ActionMenu
          name="the selection"
          actions={[
            { label: "Add or remove tags", icon: Tag, run: () => tagSources(projectId, refs) },
            { label: "Offer to every agent", icon: Bot, run: () => offer(true) },
            { label: "Offer only where named", icon: BotOff, run: () => offer(false) },
          ]}
        />
      </Group>
    </Paper>
  );
}
