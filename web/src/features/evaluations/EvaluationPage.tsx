import { Button, Stack, Text } from "@mantine/core";
import { ClipboardCheck, Play, Undo2 } from "lucide-react";
import { useNavigate, useParams } from "react-router";
import { act } from "@/api/actions";
import { useApi, type Schemas } from "@/api/client";
import { ActionMenu } from "@/components/ActionMenu";
import { List, PAGED, useList } from "@/components/List";
import { Page } from "@/components/Page";
import { PageTabs } from "@/components/PageTabs";
import { Empty, Loaded } from "@/components/states";
import { Named, Status, Time } from "@/components/values";
import { useProject } from "@/shell/session";
import {
  activate,
  EVALUATION,
  evaluationActions,
  pathOf,
  Revisions,
  save,
  SCOPES,
  type Open,
} from "./actions";
import { describeElements, Elements } from "./Elements";

const RESULTS_POLL_MS = 5000;
const TABS = [
  { id: "elements", title: "Elements", content: Elements },
  { id: "results", title: "Results", content: Results },
  { id: "revisions", title: "Revisions", content: History },
];

export default function EvaluationPage() {
  const { projectId } = useProject();
  const path = { projectId, evaluationId: useParams().ref! };
  const query = useApi("get", EVALUATION, { params: { path } });
  const shown = query.error ? undefined : query.data;
  return (
    <Page
      title={shown?.definition.name ?? "Evaluation"}
      description={shown && `Filled in for ${SCOPES[shown.definition.scope].toLowerCase()}.`}
      back={{ to: "/evaluations", label: "Evaluations" }}
      actions={shown && <Actions projectId={projectId} evaluation={shown} />}
    >
      <Loaded query={query}>
        {(evaluation) => <PageTabs tabs={TABS} given={{ projectId, evaluation }} />}
      </Loaded>
    </Page>
  );
}

function Actions(open: Open) {
  const navigate = useNavigate();
  const { active, latest, definition } = open.evaluation;
  return (
    <>
      <Revisions evaluation={open.evaluation} />
      {active !== latest && (
        <Button
          leftSection={<Play />}
          disabled={!describeElements(definition)}
          onClick={() => activate(open, latest)}
        >
          Activate
        </Button>
      )}
      <ActionMenu
        name={definition.name}
        actions={evaluationActions(open, () => navigate("/evaluations"))}
      />
    </>
  );
}

function Results(open: Open) {
  const list = useList();
  const params = { path: pathOf(open), query: list.query };
  const options = { ...PAGED, refetchInterval: RESULTS_POLL_MS };
  return (
    <List
      query={useApi("get", `${EVALUATION}/results`, { params }, options)}
      list={list}
      keyOf={({ id }) => id}
      columns={[
        {
          title: "Question",
          cell: ({ question, revision, agentId, conversationId }) => (
            <Named
              name={question}
              note={`Revision ${revision}`}
              to={`/agents/${agentId}?tab=conversations&c=${conversationId}`}
            />
          ),
        },
        { title: "Filled in", cell: (result) => <Values result={result} /> },
        { title: "Asked", secondary: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
      ]}
      empty={
        <Empty icon={ClipboardCheck} title="No results yet">
          Once it is active, conversations with published agents are evaluated. Those that drew on a
          source that you may not read are left out.
        </Empty>
      }
    />
  );
}

function Values({ result }: { result: Schemas["EvaluationResultView"] }) {
  return (
    <Stack gap={2} align="start" fz="sm" style={{ overflowWrap: "anywhere" }}>
      {result.state !== "done" && <Status value={result.state} />}
      {result.error}
      {result.values.map(({ element, value }) => (
        <div key={element}>
          <Text span inherit c="dimmed">
            {element}:
          </Text>{" "}
          {typeof value === "boolean" ? (value ? "Yes" : "No") : value}
        </div>
      ))}
    </Stack>
  );
}

function History(open: Open) {
  const list = useList();
  const params = { path: pathOf(open), query: list.query };
  const { active, latest } = open.evaluation;
  return (
    <List
      query={useApi("get", `${EVALUATION}/revisions`, { params }, PAGED)}
      list={list}
      keyOf={({ number }) => String(number)}
      nameOf={({ number }) => `revision ${number}`}
      columns={[
        {
          title: "Revision",
          cell: ({ number, definition }) => (
            <Named name={`Revision ${number}`} note={describeElements(definition)} />
          ),
        },
        {
          title: "State",
          cell: ({ number }) => (
            <Status
              value={number === active ? "active" : number === latest ? "draft" : "earlier"}
            />
          ),
        },
        { title: "By", secondary: true, cell: ({ author }) => author },
        { title: "Saved", secondary: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
      ]}
      actions={({ number, definition }) => [
        number !== active && { label: "Activate", icon: Play, run: () => activate(open, number) },
        number !== latest && {
          label: "Copy into a new draft",
          icon: Undo2,
          run: () => act(save(open, definition), "Saved as a new draft"),
        },
      ]}
      empty={null}
    />
  );
}
