import { Text } from "@mantine/core";
import { FlaskConical } from "lucide-react";
import { useNavigate } from "react-router";
import { useApi } from "@/api/client";
import { List } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named } from "@/components/values";
import { count } from "@/lib/format";
import { useProject } from "@/shell/session";
import { createSuite, suiteActions } from "./actions";
import { following, SUITES, type Suite } from "./api";
import { describeScores, RunState } from "./scores";

export default function SuitesPage() {
  const { projectId } = useProject();
  const navigate = useNavigate();
  const query = useApi(
    "get",
    SUITES,
    { params: { path: { projectId } } },
    following((suites: Suite[]) => suites.map((each) => each.latestRun)),
  );
  const create = () => createSuite(projectId, (id) => navigate(`/test-suites/${id}`));
  return (
    <Page
      title="Test suites"
      description="Questions with known answers, to prove that the search and your agents get them right."
      actions={<AddButton label="New suite" onClick={create} />}
    >
      <List
        query={query}
        keyOf={({ id }) => id}
        nameOf={({ name }) => name}
        columns={[
          {
            title: "Suite",
            cell: ({ id, name, caseCount, agentName }) => (
              <Named
                name={name}
                note={`${count(caseCount, "question")} · ${agentName ?? "search only"}`}
                to={`/test-suites/${id}`}
              />
            ),
          },
          {
            title: "Latest run",
            cell: ({ latestRun }) => (latestRun ? <RunState run={latestRun} /> : "Not run yet"),
          },
          {
            title: "Scores",
            secondary: true,
            cell: ({ latestRun }) => (
              <Text size="sm">{latestRun && describeScores(latestRun.scores)}</Text>
            ),
          },
        ]}
        actions={(suite) => suiteActions(projectId, suite)}
        empty={
          <Empty icon={FlaskConical} title="No test suites yet">
            Create one, then type its questions, import them, or have them drafted.
          </Empty>
        }
      />
    </Page>
  );
}
