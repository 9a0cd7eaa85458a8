import { Eye, FileText, GitCompare, Rocket, Undo2 } from "lucide-react";
import { act } from "@/api/actions";
import { useApi, type Schemas } from "@/api/client";
import type { Actions } from "@/components/ActionMenu";
import { openDialog } from "@/components/dialogs";
import { List, PAGED, useList } from "@/components/List";
import { Named, Status, Time } from "@/components/values";
import { promote, publish, revert } from "./actions";
import { at, useApprovalRequired, type AgentProps } from "./api";
import { RevisionDiff } from "./Diff";

export default function RevisionsTab({ agent }: AgentProps) {
  const list = useList();
  const needsApproval = useApprovalRequired(agent.projectId);
  const params = { ...at(agent).params, query: list.query };
  const query = useApi("get", "/project/{projectId}/agents/{agentId}/revisions", { params }, PAGED);

  const show = (after: number, before?: number) =>
    openDialog(
      before ? `From revision ${before} to ${after}` : `Revision ${after}`,
      () => <RevisionDiff agent={agent} before={before} after={after} />,
      "xl",
    );
  const { published, latest } = agent;
  const actions = ({ number, state }: Schemas["RevisionSummary"]): Actions => [
    { label: "View", icon: FileText, run: () => show(number) },
    number > 1 && { label: "What changed", icon: GitCompare, run: () => show(number, number - 1) },
    !!published &&
      number !== published && {
        label: "Compare with published",
        icon: GitCompare,
        run: () => show(number, published),
      },
    state === "draft" && {
      label: "Promote to preview",
      icon: Eye,
      run: () => act(promote(agent, number, "preview")),
    },
    (state === "draft" || state === "preview") && {
      label: needsApproval ? "Request publication" : "Publish",
      icon: Rocket,
      run: () => publish(agent, number, needsApproval),
    },
    number !== latest && { label: "Revert to this", icon: Undo2, run: () => revert(agent, number) },
  ];
  return (
    <List
      query={query}
      list={list}
      keyOf={({ number }) => `revision ${number}`}
      columns={[
        {
          title: "Revision",
          cell: ({ number, name }) => <Named name={`Revision ${number}`} note={name} />,
        },
        { title: "State", cell: ({ state }) => <Status value={state} /> },
        { title: "By", cell: ({ author }) => author ?? "—", secondary: true },
        { title: "Saved", cell: ({ createdAt }) => <Time at={createdAt} />, secondary: true },
      ]}
      actions={actions}
      empty={null}
    />
  );
}
