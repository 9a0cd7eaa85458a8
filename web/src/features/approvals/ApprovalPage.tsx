import { Anchor, Button, Group, Stack, Text } from "@mantine/core";
import { Link, useParams } from "react-router";
import { useApi, type Schemas } from "@/api/client";
import { Page, Section } from "@/components/Page";
import { Loaded } from "@/components/states";
import { Status, Time } from "@/components/values";
import { Diff } from "@/features/agents/Diff";
import { humanize } from "@/lib/format";
import { useProject } from "@/shell/session";
import { Slot } from "@/shell/Slot";
import { decide, transfer } from "./actions";

type Props = { approval: Schemas["ApprovalDetail"] };

export default function ApprovalPage() {
  const { projectId } = useProject();
  const query = useApi("get", "/project/{projectId}/approvals/{id}", {
    params: { path: { projectId, id: useParams().ref! } },
  });
  const approval = query.error ? undefined : query.data;
  return (
    <Page
      title={approval ? `${approval.agentName}, revision ${approval.revision}` : "Request"}
      description={approval && <Summary approval={approval} />}
      back={{ to: "/approvals", label: "Approvals" }}
      actions={approval && <Decisions approval={approval} />}
      width={920}
    >
      <Loaded query={query}>{(loaded) => <Request approval={loaded} />}</Loaded>
    </Page>
  );
}

function Summary({ approval: { state, reviewer, agentId } }: Props) {
  const pending = state === "pending";
  return (
    <Group gap="xs" mt={4}>
      <Status value={state} />
      {pending && `Waits for ${reviewer ?? "any editor but the requester"}.`}
      <Anchor
        component={Link}
        to={`/agents/${agentId}${pending ? "?tab=chat&with=preview" : ""}`}
        inherit
      >
        {pending ? "Try this revision" : "Open the agent"}
      </Anchor>
    </Group>
  );
}

function Decisions({ approval }: Props) {
  return (
    <>
      {approval.canWithdraw && (
        <Button variant="default" onClick={() => decide(approval, "withdraw")}>
          Withdraw
        </Button>
      )}
      {approval.canDecide && (
        <>
          <Button variant="default" onClick={() => transfer(approval)}>
            Transfer
          </Button>
          <Button variant="default" onClick={() => decide(approval, "reject")}>
            Reject
          </Button>
          <Button onClick={() => decide(approval, "approve")}>Approve</Button>
        </>
      )}
    </>
  );
}

function Request({ approval }: Props) {
  const { replaces, diff, steps } = approval;
  return (
    <>
      <Slot name="approvalEvidence" approval={approval} />
      <Section
        title="What changes"
        description={
          replaces ? `Against published revision ${replaces}.` : "Nothing was published before."
        }
      >
        <Diff diff={diff} />
      </Section>
      <Section title="Steps">
        <Stack gap="sm">
          {steps.map(({ action, by, to, comment, createdAt }, index) => (
            <div key={index}>
              <Group gap="xs" justify="space-between">
                <Text size="sm" fw={550}>
                  {humanize(action)} by {by}
                  {to && `, for ${to}`}
                </Text>
                <Time at={createdAt} />
              </Group>
              <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
                {comment}
              </Text>
            </div>
          ))}
        </Stack>
      </Section>
    </>
  );
}
