import { Button } from "@mantine/core";
import { Play } from "lucide-react";
import { useNavigate, useParams } from "react-router";
import { useApi } from "@/api/client";
import { ActionMenu } from "@/components/ActionMenu";
import { List, PAGED, useList } from "@/components/List";
import { Page } from "@/components/Page";
import { PageTabs } from "@/components/PageTabs";
import { Empty, Loaded } from "@/components/states";
import { Named, Time } from "@/components/values";
import { useUrlState } from "@/lib/useUrlState";
import { useProject } from "@/shell/session";
import { startRun, suiteActions } from "./actions";
import { following, SUITE, type At, type Run, type Suite } from "./api";
import { Questions } from "./Questions";
import { Report } from "./Report";
import { describeScores, RunState } from "./scores";

export default function SuitePage() {
  const path = { projectId: useProject().projectId, suiteId: useParams().ref! };
  const [, change] = useUrlState();
  const navigate = useNavigate();
  const query = useApi("get", SUITE, { params: { path } });
  const suite = query.error ? undefined : query.data;
  return (
    <Page
      title={suite?.name ?? "Test suite"}
      description={
        suite &&
        (suite.agentName
          ? `Tests the agent ${suite.agentName}.`
          : "Tests the search over the whole project.")
      }
      back={{ to: "/test-suites", label: "Test suites" }}
      actions={
        suite && (
          <>
            <Button
              leftSection={<Play />}
              disabled={suite.caseCount === 0}
              onClick={() =>
                startRun(path, suite, (run) => change({ tab: "results", run, offset: null }))
              }
            >
              Run
            </Button>
            <ActionMenu
              name={suite.name}
              actions={suiteActions(path.projectId, suite, () => navigate("/test-suites"))}
            />
          </>
        )
      }
    >
      <Loaded query={query}>
        {(loaded: Suite) => (
          <PageTabs
            tabs={[
              { id: "questions", title: `Questions (${loaded.caseCount})`, content: Questions },
              { id: "results", title: "Results", content: Results },
              { id: "runs", title: "Runs", content: Runs },
            ]}
            given={{ path, suite: loaded }}
            initial={loaded.latestRun ? "results" : "questions"}
            forget={{ run: null }}
          />
        )}
      </Loaded>
    </Page>
  );
}

function Results({ path, suite }: { path: At; suite: Suite }) {
  const runId = useUrlState()[0].get("run") ?? suite.latestRun?.id;
  return runId ? <Report path={{ ...path, runId }} /> : <NotRun />;
}

function NotRun() {
  return (
    <Empty icon={Play} title="Not run yet">
      Add questions, and press Run.
    </Empty>
  );
}

function Runs({ path }: { path: At }) {
  const list = useList();
  const options = { ...PAGED, ...following((page: { items: Run[] }) => page.items) };
  return (
    <List
      query={useApi("get", `${SUITE}/runs`, { params: { path, query: list.query } }, options)}
      list={list}
      keyOf={({ id }) => id}
      columns={[
        {
          title: "Started",
          cell: ({ id, createdAt, startedBy, revision }) => (
            <Named
              name={<Time at={createdAt} />}
              note={[startedBy, revision && `revision ${revision}`].filter(Boolean).join(" · ")}
              to={`?tab=results&run=${id}`}
            />
          ),
        },
        { title: "State", cell: (run) => <RunState run={run} /> },
        { title: "Scores", secondary: true, cell: ({ scores }) => describeScores(scores) },
      ]}
      empty={<NotRun />}
    />
  );
}
