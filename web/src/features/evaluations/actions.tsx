import { Badge, Group, Select, Textarea, TextInput } from "@mantine/core";
import { act } from "@/api/actions";
import { api, dataOf, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { editAction, type Actions } from "@/components/ActionMenu";
import { deleteAction, openForm } from "@/components/dialogs";
import type { Field } from "@/components/Form";
import { AgentSelect } from "@/features/suites/inputs";
import { Pause } from "lucide-react";

export const EVALUATIONS = "/project/{projectId}/evaluations";
export const EVALUATION = `${EVALUATIONS}/{evaluationId}` as const;

export type Evaluation = Schemas["EvaluationView"];
export type Definition = Evaluation["definition"];
/** An evaluation as it was last read, which is what an edit is based on. */
export type Open = { projectId: string; evaluation: Evaluation };

type Settings = Omit<Definition, "groups">;

export const SCOPES = { turn: "Each turn", conversation: "Each conversation" };

export function pathOf({ projectId, evaluation }: Open) {
  return { projectId, evaluationId: evaluation.id };
}

export function save(open: Open, changes: Partial<Definition>) {
  const { latest, definition } = open.evaluation;
  const body = { baseRevision: latest, definition: { ...definition, ...changes } };
  const saving = api.PUT(EVALUATION, { params: { path: pathOf(open) }, body });
  return reported("evaluation.updated", definition.name, saving);
}

export function activate(open: Open, revision: number | null) {
  const options = { params: { path: pathOf(open) }, body: { revision } };
  const { name } = open.evaluation.definition;
  return act(
    reported("evaluation.updated", name, api.PUT(`${EVALUATION}/active`, options)),
    revision ? `Revision ${revision} evaluates from now on` : "Stopped",
  );
}

const settingsFields = (projectId: string) => (field: Field<Settings>) => (
  <>
    <TextInput label="Name" required data-autofocus {...field("name")} />
    <Select
      label="Filled in for"
      description="A conversation counts as over after ten quiet minutes."
      allowDeselect={false}
      data={Object.entries(SCOPES).map(([value, label]) => ({ value, label }))}
      {...field("scope")}
    />
    <AgentSelect projectId={projectId} placeholder="Every agent" {...field("agentId")} />
    <Textarea
      label="Instructions"
      description="What the model should know when it fills in the elements."
      autosize
      minRows={3}
      {...field("instructions")}
    />
  </>
);

export function createEvaluation(projectId: string, open: (id: string) => void) {
  openForm<Settings>({
    title: "New evaluation",
    initial: { name: "", scope: "turn", agentId: null, instructions: "" },
    fields: settingsFields(projectId),
    submitLabel: "Create",
    submit: async (settings) => {
      const body = { ...settings, groups: [{ name: "General", elements: [] }] };
      const created = api.POST(EVALUATIONS, { params: { path: { projectId } }, body });
      open((await dataOf(reported("evaluation.created", body.name, created))).id);
    },
  });
}

export function evaluationActions(open: Open, deleted?: () => void): Actions {
  const { name, scope, agentId, instructions } = open.evaluation.definition;
  const params = { path: pathOf(open) };
  return [
    editAction(() =>
      openForm<Settings>({
        title: `Edit ${name}`,
        initial: { name, scope, agentId, instructions },
        fields: settingsFields(open.projectId),
        submit: (settings) => save(open, settings),
      }),
    ),
    open.evaluation.active !== null && {
      label: "Stop evaluating",
      icon: Pause,
      run: () => activate(open, null),
    },
    deleteAction(name, "Every revision and every result is deleted for good.", () =>
      reported("evaluation.deleted", name, api.DELETE(EVALUATION, { params })).then(deleted),
    ),
  ];
}

export function Revisions({ evaluation: { active, latest } }: { evaluation: Evaluation }) {
  return (
    <Group gap={6}>
      {active && <Badge color="green">Active: {active}</Badge>}
      {active !== latest && <Badge color="gray">Draft: {latest}</Badge>}
    </Group>
  );
}
