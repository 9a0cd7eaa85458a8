import { Checkbox, NumberInput, TextInput } from "@mantine/core";
import { api, dataOf, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { editAction, type Actions } from "@/components/ActionMenu";
import { deleteAction, openForm } from "@/components/dialogs";
import type { Field } from "@/components/Form";
import { count } from "@/lib/format";
import { notifyDone } from "@/lib/notify";
import { SUITE, SUITES, type At, type Suite } from "./api";
import { AgentSelect, QuestionFields, questionBody, questionValues } from "./inputs";

type Settings = { name: string; agentId: string | null };

const suiteFields = (projectId: string) => (field: Field<Settings>) => (
  <>
    <TextInput label="Name" required data-autofocus {...field("name")} />
    <AgentSelect
      projectId={projectId}
      description="With none, only the search is tested, over the whole project."
      placeholder="None"
      {...field("agentId")}
    />
  </>
);

export function createSuite(projectId: string, open: (suiteId: string) => void) {
  openForm<Settings>({
    title: "New test suite",
    initial: { name: "", agentId: null },
    fields: suiteFields(projectId),
    submitLabel: "Create",
    submit: async (body) => {
      const created = api.POST(SUITES, { params: { path: { projectId } }, body });
      open((await dataOf(reported("test.suite.created", body.name, created))).id);
    },
  });
}

export function suiteActions(projectId: string, suite: Suite, deleted?: () => void): Actions {
  const { name, agentId, version } = suite;
  const params = { path: { projectId, suiteId: suite.id } };
  return [
    editAction(() =>
      openForm<Settings>({
        title: `Edit ${name}`,
        initial: { name, agentId },
        fields: suiteFields(projectId),
        submit: (values) => {
          const body = { ...values, baseVersion: version };
          return reported("test.suite.updated", name, api.PUT(SUITE, { params, body }));
        },
      }),
    ),
    deleteAction(name, "Its questions and runs are deleted too.", () =>
      reported("test.suite.deleted", name, api.DELETE(SUITE, { params })).then(deleted),
    ),
  ];
}

export function startRun(path: At, suite: Suite, open: (runId: string) => void) {
  openForm({
    title: `Run ${suite.name}`,
    initial: { revision: "" as number | "", topK: suite.latestRun?.topK ?? 5, judge: true },
    fields: (field) => (
      <>
        <NumberInput
          label="Passages that count"
          description="A question is a hit if its source is among this many."
          required
          min={1}
          allowDecimal={false}
          {...field("topK")}
        />
        {suite.agentId && (
          <>
            <NumberInput
              label={`Revision of ${suite.agentName}`}
              placeholder="The newest"
              min={1}
              allowDecimal={false}
              {...field("revision")}
            />
            <Checkbox label="Have the agent answer, and judge its answers" {...field("judge")} />
          </>
        )}
      </>
    ),
    submitLabel: "Start",
    submit: async (values) => {
      const body = { ...values, revision: values.revision || null };
      const started = api.POST(`${SUITE}/runs`, { params: { path }, body });
      open((await dataOf(reported("test.suite.started", suite.name, started))).id);
    },
  });
}

export function tellAdded({ added, duplicates, ignored }: Schemas["AddedCases"]) {
  const parts = [
    `Added ${count(added, "question")}.`,
    duplicates > 0 && `${count(duplicates, "duplicate")} left out.`,
    ignored.length > 0 && `${count(ignored.length, "other line")} left out: “${ignored[0]}”`,
  ];
  notifyDone(parts.filter(Boolean).join(" "));
}

export async function addQuestions(path: At, body: Schemas["NewCases"]) {
  tellAdded(await dataOf(api.POST(`${SUITE}/questions`, { params: { path }, body })));
}

export function editQuestion(path: At, suite: Suite, existing?: Schemas["CaseView"]) {
  openForm({
    title: existing ? "Edit the question" : "New question",
    initial: questionValues(existing),
    fields: (field) => (
      <QuestionFields projectId={path.projectId} field={field} sourceName={existing?.sourceName} />
    ),
    submit: (values) => {
      const content = questionBody(values);
      const saving = existing
        ? api.PUT(`${SUITE}/questions/{caseId}`, {
            params: { path: { ...path, caseId: existing.id } },
            body: { ...content, baseVersion: existing.version },
          })
        : addQuestions(path, { cases: [content] });
      return reported<unknown>("test.suite.updated", suite.name, saving);
    },
  });
}
