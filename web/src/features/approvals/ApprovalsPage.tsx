import { Paper, Switch } from "@mantine/core";
import { BadgeCheck } from "lucide-react";
import { useAction } from "@/api/actions";
import { api, useApi, type Schemas } from "@/api/client";
import { ChoiceFilter, List, PAGED, useList } from "@/components/List";
import { Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named, Status, Time } from "@/components/values";
import { useApprovalRequired } from "@/features/agents/api";
import { choices } from "@/lib/format";
import { useProject } from "@/shell/session";

const STATES = choices(["pending", "approved", "rejected", "withdrawn"]);

export default function ApprovalsPage() {
  return (
    <Page title="Approvals" description="Requests to publish an agent. Nobody approves their own.">
      <Requirement />
      <Requests />
    </Page>
  );
}

function Requirement() {
  const { projectId, isOwner } = useProject();
  const required = useApprovalRequired(projectId);
  const saving = useAction((wanted: boolean) =>
    api.PUT("/project/{projectId}/approvals/requirement", {
      params: { path: { projectId } },
      body: { required: wanted },
    }),
  );
  return (
    <Paper withBorder p="md">
      <Switch
        label="Require approval before an agent is published"
        description="Only a project owner can change this."
        checked={(saving.isPending ? saving.variables : required) ?? false}
        disabled={!isOwner || required === undefined}
        onChange={({ currentTarget }) => saving.mutate(currentTarget.checked)}
      />
    </Paper>
  );
}

function waitsFor({ state, canDecide, reviewer }: Schemas["ApprovalView"]) {
  if (state !== "pending") return "—";
  return canDecide ? "You" : (reviewer ?? "Another editor");
}

function Requests() {
  const { projectId } = useProject();
  const list = useList<{ state: Schemas["ApprovalState"] }>("state");
  const params = { path: { projectId }, query: list.query };
  return (
    <List
      query={useApi("get", "/project/{projectId}/approvals", { params }, PAGED)}
      list={list}
      toolbar={<ChoiceFilter name="state" label="State" data={STATES} />}
      keyOf={({ id }) => id}
      columns={[
        {
          title: "Agent",
          cell: ({ id, agentName, revision, requester }) => (
            <Named
              name={agentName}
              note={`Revision ${revision}, from ${requester}`}
              to={`/approvals/${id}`}
            />
          ),
        },
        { title: "State", cell: ({ state }) => <Status value={state} /> },
        { title: "Waits for", cell: waitsFor },
        { title: "Requested", cell: ({ createdAt }) => <Time at={createdAt} />, secondary: true },
      ]}
      empty={
        <Empty icon={BadgeCheck} title="No requests yet">
          Where approval is required, editors request publication from an agent’s page.
        </Empty>
      }
    />
  );
}
