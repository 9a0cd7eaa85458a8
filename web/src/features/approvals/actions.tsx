import { Select, Text, Textarea, type SelectProps } from "@mantine/core";
import { api, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { openForm } from "@/components/dialogs";

type Approval = Schemas["ApprovalView"];

const DECISIONS = {
  approve: { label: "Approve", done: "Approved and published" },
  reject: { label: "Reject", done: "Rejected" },
  withdraw: { label: "Withdraw", done: "Withdrawn" },
};

function ReviewerInput(props: SelectProps & { projectId: string; except?: string }) {
  const { projectId, except, ...select } = props;
  const params = { path: { projectId } };
  const found = useApi("get", "/project/{projectId}/approvals/reviewers", { params }).data;
  const data = (found ?? [])
    .filter(({ username }) => username !== except)
    .map(({ username, displayName }) => ({
      value: username,
      label: `${displayName} (${username})`,
    }));
  const alone =
    found && data.length === 0 && "This project has no other editor. An owner can add one.";
  return <Select label="Reviewer" description={alone} searchable data={data} {...select} />;
}

export function requestPublication(agent: Schemas["AgentView"], revision: number) {
  const { projectId, id: agentId, name } = agent;
  const params = { path: { projectId } };
  openForm({
    title: `Request publication of revision ${revision}`,
    initial: { reviewer: null as string | null, comment: "" },
    fields: (field) => (
      <>
        <Text size="sm">Later edits are not part of this request.</Text>
        <ReviewerInput
          projectId={projectId}
          placeholder="Any other editor"
          clearable
          {...field("reviewer")}
        />
        <Textarea label="Comment" {...field("comment")} />
      </>
    ),
    submit: (values) => {
      const body = { ...values, agentId, revision };
      const call = api.POST("/project/{projectId}/approvals", { params, body });
      return reported("approval.created", name, call);
    },
    submitLabel: "Request",
    done: "Requested",
  });
}

export function decide(approval: Approval, decision: keyof typeof DECISIONS) {
  const { projectId, id, agentName, revision } = approval;
  const { label, done } = DECISIONS[decision];
  const params = { path: { projectId, id } };
  openForm({
    title: `${label} revision ${revision} of ${agentName}`,
    initial: { comment: "" },
    fields: (field) => <Textarea label="Comment" data-autofocus {...field("comment")} />,
    submit: (body) => {
      const call = api.POST(`/project/{projectId}/approvals/{id}/${decision}`, { params, body });
      return reported("approval.updated", agentName, call);
    },
    submitLabel: label,
    danger: decision === "reject",
    done,
  });
}

export function transfer({ projectId, id, agentName, requester }: Approval) {
  const params = { path: { projectId, id } };
  openForm({
    title: "Transfer the request",
    initial: { reviewer: "", comment: "" },
    fields: (field) => (
      <>
        <ReviewerInput projectId={projectId} except={requester} required {...field("reviewer")} />
        <Textarea label="Comment" {...field("comment")} />
      </>
    ),
    submit: (body) => {
      const call = api.POST("/project/{projectId}/approvals/{id}/transfer", { params, body });
      return reported("approval.updated", agentName, call);
    },
    submitLabel: "Transfer",
    done: "Transferred",
  });
}
