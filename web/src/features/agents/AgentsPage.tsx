import { Button, Textarea, TextInput } from "@mantine/core";
import { Bot, Sparkles } from "lucide-react";
import { useNavigate } from "react-router";
import { api, dataOf, useApi, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { openForm } from "@/components/dialogs";
import { List } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named, Time } from "@/components/values";
import { useProject, useSession } from "@/shell/session";
import { agentActions } from "./actions";
import { AgentStates } from "./AgentStates";

export default function AgentsPage() {
  const { projectId, canEdit } = useProject();
  const { me } = useSession();
  const navigate = useNavigate();
  const params = { path: { projectId } };
  const query = useApi("get", "/project/{projectId}/agents", { params });

  const create = async (body: Schemas["AgentContent-Input"]) => {
    const { id, name } = await dataOf(api.POST("/project/{projectId}/agents", { params, body }));
    reportChange("agent.created", { ref: id, name });
    await navigate(`/agents/${id}?tab=edit`);
  };
  const add = () =>
    openForm({
      title: "New agent",
      initial: { name: "", purpose: "" },
      fields: (field) => (
        <>
          <TextInput label="Name" required data-autofocus {...field("name")} />
          <TextInput label="Purpose" description="Shown to its users." {...field("purpose")} />
        </>
      ),
      submit: create,
      submitLabel: "Create",
    });
  const generate = () =>
    openForm({
      title: "Generate an agent",
      initial: { description: "" },
      fields: (field) => (
        <Textarea
          label="Description"
          description="Whom it serves, and with what. A model writes a draft for you to edit."
          required
          data-autofocus
          rows={5}
          {...field("description")}
        />
      ),
      submit: async (body) =>
        create(await dataOf(api.POST("/project/{projectId}/agents/generate", { params, body }))),
      submitLabel: "Generate",
    });

  const actions = (
    <>
      {me.providerConfigured && (
        <Button variant="default" leftSection={<Sparkles />} onClick={generate}>
          Generate
        </Button>
      )}
      <AddButton label="New agent" onClick={add} />
    </>
  );
  return (
    <Page
      title="Agents"
      description="Each answers from chosen knowledge, here or in any OpenAI-compatible client."
      actions={canEdit && actions}
    >
      <List
        query={query}
        keyOf={(agent) => agent.id}
        nameOf={(agent) => agent.name}
        columns={[
          {
            title: "Name",
            cell: ({ id, name, purpose }) => (
              <Named name={name} note={purpose} to={`/agents/${id}`} />
            ),
          },
          { title: "Revisions", cell: (agent) => <AgentStates agent={agent} /> },
          { title: "Updated", cell: (agent) => <Time at={agent.updatedAt} />, secondary: true },
        ]}
        actions={canEdit ? (agent) => agentActions(agent, navigate) : undefined}
        empty={
          <Empty icon={Bot} title="No agents yet">
            {canEdit
              ? "Create one, or describe it to the assistant."
              : "An agent appears here once an editor publishes it."}
          </Empty>
        }
      />
    </Page>
  );
}
