import { Alert, Anchor, Button, Group } from "@mantine/core";
import { Hourglass, Rocket } from "lucide-react";
import { useEffect, useState } from "react";
import { Link, useNavigate, useParams } from "react-router";
import { useApi } from "@/api/client";
import { ActionMenu } from "@/components/ActionMenu";
import { Page } from "@/components/Page";
import { PageTabs } from "@/components/PageTabs";
import { Loaded } from "@/components/states";
import { useStore } from "@/lib/Store";
import { useHasUnsaved } from "@/lib/unsaved";
import { features } from "@/shell/features";
import { useProject } from "@/shell/session";
import { agentActions, publish, saveAndPublish } from "./actions";
import { AgentStates } from "./AgentStates";
import { useApprovalRequired, type AgentProps } from "./api";
import { assistantEdits } from "./assistantEdits";

const TABS = features
  .flatMap((feature) => feature.agentTabs ?? [])
  .sort((a, b) => a.order - b.order);

export default function AgentPage() {
  const { projectId, canEdit } = useProject();
  const agentId = useParams().ref!;
  const query = useApi("get", "/project/{projectId}/agents/{agentId}", {
    params: { path: { projectId, agentId } },
  });
  const agent = query.error ? undefined : query.data;
  return (
    <Page
      title={agent?.name ?? "Agent"}
      description={agent?.purpose}
      back={{ to: "/agents", label: "Agents" }}
      actions={agent && canEdit && <Actions agent={agent} />}
    >
      {agent && canEdit && <Waiting agent={agent} />}
      <Loaded query={query}>{(loaded) => <AgentTabs key={agentId} agent={loaded} />}</Loaded>
    </Page>
  );
}

function usePendingRequest({ agent: { projectId, id } }: AgentProps) {
  const params = { path: { projectId }, query: { agentId: id, state: "pending" as const } };
  return useApi("get", "/project/{projectId}/approvals", { params }).data?.items[0];
}

function Actions({ agent }: AgentProps) {
  const navigate = useNavigate();
  const needsApproval = useApprovalRequired(agent.projectId);
  const pending = usePendingRequest({ agent });
  const { latest, published } = agent;
  const hasUnsaved = useHasUnsaved();
  const publishable = latest !== null && latest !== published && latest !== pending?.revision;
  return (
    <Group gap="xs">
      <AgentStates agent={agent} />
      {(publishable || hasUnsaved) && needsApproval !== undefined && (
        <Button
          leftSection={<Rocket />}
          onClick={() =>
            hasUnsaved
              ? saveAndPublish(agent, needsApproval)
              : publish(agent, latest!, needsApproval)
          }
        >
          {needsApproval ? "Request publication" : "Publish"}
        </Button>
      )}
      <ActionMenu name={agent.name} actions={agentActions(agent, navigate)} />
    </Group>
  );
}

function Waiting({ agent }: AgentProps) {
  const pending = usePendingRequest({ agent });
  if (!pending) return null;
  return (
    <Alert color="yellow" icon={<Hourglass />} p="sm" role="status">
      Revision {pending.revision} waits for approval.{" "}
      <Anchor
        component={Link}
        to={`/approvals/${pending.id}`}
        inherit
        c="inherit"
        underline="always"
      >
        Open the request
      </Anchor>
    </Alert>
  );
}

function AgentTabs({ agent }: AgentProps) {
  const { canEdit } = useProject();
  const tabs = TABS.filter((tab) => canEdit || !tab.editorsOnly);
  const byAssistant = useStore(assistantEdits, "agentId") === agent.id;
  useEffect(() => () => assistantEdits.set({ agentId: null, fields: [] }), []);
  // Fixed on arrival, or a colleague's publishing would close the form under its user.
  const [wasPublished] = useState(!!agent.published);
  const hasUnsaved = useHasUnsaved();
  const initial = byAssistant || hasUnsaved || !wasPublished ? "edit" : "chat";
  return <PageTabs tabs={tabs} given={{ agent }} initial={initial} forget={{ c: null }} />;
}
