import { Button, Checkbox, Stack } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { Cable } from "lucide-react";
import { Link } from "react-router";
import { api, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { Form } from "@/components/Form";
import { Empty, Loaded } from "@/components/states";
import { at, type AgentProps } from "@/features/agents/api";
import { useIntegrations, type Integration } from "./api";

export default function AgentTab({ agent }: AgentProps) {
  const integrations = useIntegrations(agent.projectId);
  const newest = useApi(
    "get",
    "/project/{projectId}/agents/{agentId}/revisions/{number}",
    at(agent, { number: agent.latest! }),
    { placeholderData: keepPreviousData },
  );
  return (
    <Loaded query={integrations}>
      {(all) => (
        <Loaded query={newest}>
          {(revision) => <Choices agent={agent} revision={revision} all={all} />}
        </Loaded>
      )}
    </Loaded>
  );
}

const named = ({ name, enabled }: Integration) => (enabled ? name : `${name} (disabled)`);

type Choice = { value: string; label: string; description?: string };

/** With those that the agent still lists though they are gone, so that they can be unticked. */
function withLost(choices: Choice[], chosen: string[]) {
  const lost = chosen.filter((value) => !choices.some((choice) => choice.value === value));
  return [...choices, ...lost.map((value) => ({ value, label: `${value} (no longer exists)` }))];
}

function Choices(props: AgentProps & { revision: Schemas["RevisionView"]; all: Integration[] }) {
  const { agent, revision, all } = props;
  const { tools, webhooks } = revision.content;
  const offeredTools = all.flatMap((server) =>
    server.tools.map(({ name, remoteName, description }) => ({
      value: name,
      label: `${named(server)}: ${remoteName}`,
      description: `${server.readOnlyTools.includes(name) ? "Read-only" : "Asks first"}. ${description.slice(0, 200)}`,
    })),
  );
  const offeredWebhooks = all
    .filter((each) => each.kind === "webhook")
    .map((each) => ({ value: each.id, label: named(each), description: each.url }));
  const groups = [
    ["tools", "Tools that it may call", withLost(offeredTools, tools)],
    ["webhooks", "Webhooks that hear of its conversations", withLost(offeredWebhooks, webhooks)],
  ] as const;
  const shown = groups.filter(([, , choices]) => choices.length > 0);

  if (shown.length === 0) {
    const action = (
      <Button component={Link} to="/integrations" variant="default">
        Go to integrations
      </Button>
    );
    return (
      <Empty icon={Cable} title="Nothing to choose yet" action={action}>
        An owner of the project can add MCP servers and webhooks.
      </Empty>
    );
  }
  return (
    <Form
      initial={{ tools, webhooks }}
      submitLabel="Save as a new draft"
      done="Saved as a new draft"
      submit={(values) => {
        const options = { ...at(agent), body: { ...values, baseRevision: revision.number } };
        const write = api.PUT("/project/{projectId}/agents/{agentId}", options);
        return reported("agent.updated", agent.name, write);
      }}
      fields={(field) =>
        shown.map(([name, title, choices]) => (
          <Checkbox.Group key={name} label={title} {...field(name)}>
            <Stack gap="sm" my="xs" style={{ overflowWrap: "anywhere" }}>
              {choices.map((choice) => (
                <Checkbox key={choice.value} {...choice} />
              ))}
            </Stack>
          </Checkbox.Group>
        ))
      }
    />
  );
}
