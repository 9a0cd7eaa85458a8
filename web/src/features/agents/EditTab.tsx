import { Alert, Button, Group, Select, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { GitCompare } from "lucide-react";
import { api, refresh, useApi, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { Failure, Loaded } from "@/components/states";
import { humanize } from "@/lib/format";
import { notifyDone } from "@/lib/notify";
import { useStore } from "@/lib/Store";
import { useUnsaved } from "@/lib/unsaved";
import classes from "./agents.module.css";
import { at, type AgentProps } from "./api";
import { assistantEdits } from "./assistantEdits";
import { RevisionDiff } from "./Diff";
import { InstructionsInput } from "./InstructionsInput";
import { ReviewButton } from "./Review";
import { useEdits, type EditedField } from "./useEdits";

export default function EditTab({ agent }: AgentProps) {
  const query = useApi(
    "get",
    "/project/{projectId}/agents/{agentId}/revisions/{number}",
    at(agent, { number: agent.latest! }),
    { placeholderData: keepPreviousData },
  );
  return <Loaded query={query}>{(newest) => <AgentForm agent={agent} newest={newest} />}</Loaded>;
}

function AgentForm({ agent, newest }: AgentProps & { newest: Schemas["RevisionView"] }) {
  const edits = useEdits(newest);
  const marked = useStore(assistantEdits, "fields");
  const markedAt = useStore(assistantEdits, "revision");
  const providers = useApi("get", "/project/{projectId}/agents/providers", at(agent)).data ?? [];
  const saving = useMutation({
    mutationFn: async () => {
      if (edits.clashSince) throw new Error("First choose between your changes and theirs.");
      const body = { ...edits.changes, baseRevision: newest.number };
      await api.PUT("/project/{projectId}/agents/{agentId}", { ...at(agent), body });
      for (const field of Object.keys(edits.changes)) {
        reportChange("agent.field.update", { ref: agent.id, name: agent.name, field });
      }
      notifyDone("Saved as a new draft");
    },
    onSuccess: edits.discard,
    onSettled: refresh,
  });
  useUnsaved(edits.dirty, saving.mutateAsync);

  const mark = (field: EditedField) =>
    markedAt === newest.number && marked.includes(field)
      ? { classNames: { input: classes.edited }, "data-edited": true }
      : {};
  const text = (field: "name" | "purpose" | "guardrails") => ({
    label: humanize(field),
    value: edits.values[field],
    onChange: (event: { currentTarget: { value: string } }) =>
      edits.set(field, event.currentTarget.value),
    ...mark(field),
  });
  const { providerId } = edits.values;
  const choices = providers.map(({ id, name, model }) => ({
    value: id,
    label: `${name} (${model})`,
  }));
  if (providerId && !providers.some(({ id }) => id === providerId)) {
    choices.push({ value: providerId, label: "A provider that is disabled or deleted" });
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        saving.mutate();
      }}
    >
      <Stack maw={820}>
        <TextInput required maxLength={255} {...text("name")} />
        <TextInput description="Shown to its users." {...text("purpose")} />
        <InstructionsInput
          value={edits.values.instructions}
          onChange={(value) => edits.set("instructions", value)}
          {...mark("instructions")}
        />
        <Textarea description="What it must not do." autosize minRows={2} {...text("guardrails")} />
        {choices.length > 0 && (
          <Select
            label="Model provider"
            placeholder="The default provider"
            clearable
            data={choices}
            value={providerId}
            onChange={(value) => edits.set("providerId", value)}
            {...mark("providerId")}
          />
        )}
        {edits.clashSince && (
          <Alert color="yellow" icon={<GitCompare />} title="It changed while you were editing">
            <Stack gap="sm">
              <Text size="sm">
                {newest.author ?? "Someone"} saved revision {newest.number}.
              </Text>
              <RevisionDiff agent={agent} before={edits.clashSince} after={newest.number} />
              <Group gap="xs">
                <Button size="xs" variant="default" onClick={() => edits.resolve("theirs")}>
                  Use theirs
                </Button>
                <Button size="xs" variant="default" onClick={() => edits.resolve("mine")}>
                  Keep mine
                </Button>
              </Group>
            </Stack>
          </Alert>
        )}
        {saving.error && edits.dirty && <Failure error={saving.error} />}
        <Group gap="xs">
          <Button
            type="submit"
            loading={saving.isPending}
            disabled={!edits.dirty || !!edits.clashSince}
          >
            Save as draft
          </Button>
          {edits.dirty ? (
            <Button variant="default" onClick={edits.discard}>
              Discard
            </Button>
          ) : (
            <ReviewButton agent={agent} />
          )}
        </Group>
      </Stack>
    </form>
  );
}
