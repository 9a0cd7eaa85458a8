import { Cable } from "lucide-react";
import { useNavigate } from "react-router";
import { List } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named, Time } from "@/components/values";
import { useProject } from "@/shell/session";
import { KINDS, useIntegrations, type Integration } from "./api";
import { actionsOn, create } from "./forms";
import { Health } from "./Health";

export default function IntegrationsPage() {
  const { projectId, isOwner } = useProject();
  const navigate = useNavigate();
  const add = (kind: Integration["kind"]) => () =>
    create(projectId, kind, (id) => navigate(`/integrations/${id}`));
  return (
    <Page
      title="Integrations"
      description="Outside tools that agents may call, and webhooks that hear of their conversations."
      actions={
        isOwner && (
          <>
            <AddButton label="Add MCP server" onClick={add("mcp")} />
            <AddButton label="Add webhook" onClick={add("webhook")} />
          </>
        )
      }
    >
      <Integrations />
    </Page>
  );
}

function Integrations() {
  const { projectId, isOwner } = useProject();
  return (
    <List
      query={useIntegrations(projectId)}
      empty={
        <Empty icon={Cable} title="No integrations yet">
          The project's owners add them here, and editors choose them on an agent's page.
        </Empty>
      }
      keyOf={(row) => row.id}
      nameOf={(row) => row.name}
      columns={[
        {
          title: "Name",
          cell: (row) => <Named name={row.name} note={row.url} to={`/integrations/${row.id}`} />,
        },
        { title: "Kind", secondary: true, cell: (row) => KINDS[row.kind] },
        { title: "Status", cell: (row) => <Health of={row} /> },
        {
          title: "Last call",
          secondary: true,
          cell: (row) => <Time at={row.lastCall?.createdAt} />,
        },
      ]}
      actions={isOwner ? (row) => actionsOn(projectId, row) : undefined}
    />
  );
}
