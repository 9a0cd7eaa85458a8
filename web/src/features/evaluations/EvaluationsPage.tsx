import { ClipboardCheck } from "lucide-react";
import { useNavigate } from "react-router";
import { useApi } from "@/api/client";
import { List } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named } from "@/components/values";
import { useProject } from "@/shell/session";
import { createEvaluation, evaluationActions, EVALUATIONS, Revisions, SCOPES } from "./actions";
import { describeElements } from "./Elements";

export default function EvaluationsPage() {
  const { projectId } = useProject();
  const navigate = useNavigate();
  const params = { path: { projectId } };
  const query = useApi("get", EVALUATIONS, { params });
  const create = () => createEvaluation(projectId, (id) => navigate(`/evaluations/${id}`));
  return (
    <Page
      title="Evaluations"
      description="Forms that a model fills in about people's conversations with your agents."
      actions={<AddButton label="New evaluation" onClick={create} />}
    >
      <List
        query={query}
        keyOf={({ id }) => id}
        nameOf={({ definition }) => definition.name}
        columns={[
          {
            title: "Evaluation",
            cell: ({ id, definition }) => (
              <Named
                name={definition.name}
                note={describeElements(definition)}
                to={`/evaluations/${id}`}
              />
            ),
          },
          {
            title: "Filled in for",
            secondary: true,
            cell: ({ definition }) => SCOPES[definition.scope],
          },
          { title: "Revision", cell: (evaluation) => <Revisions evaluation={evaluation} /> },
        ]}
        actions={(evaluation) => evaluationActions({ projectId, evaluation })}
        empty={
          <Empty icon={ClipboardCheck} title="No evaluations yet">
            Create one to learn, say, whether questions were answered and what they were about.
          </Empty>
        }
      />
    </Page>
  );
}
