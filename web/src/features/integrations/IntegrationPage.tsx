import { Alert, Checkbox, Paper, Stack, Text, Title } from "@mantine/core";
import { CircleAlert, RefreshCw } from "lucide-react";
import { useNavigate, useParams } from "react-router";
import { useApi } from "@/api/client";
import { ActionButton } from "@/components/ActionButton";
import { ActionMenu } from "@/components/ActionMenu";
import { Form } from "@/components/Form";
import { List, PAGED, useList } from "@/components/List";
import { Page, Section } from "@/components/Page";
import { Empty, Loaded } from "@/components/states";
import { Details, Named, Status, Time } from "@/components/values";
import { duration } from "@/lib/format";
import { useProject } from "@/shell/session";
import { at, check, EVENTS, KINDS, save, type Integration } from "./api";
import { actionsOn } from "./forms";
import { Health } from "./Health";

type Props = { integration: Integration };

export default function IntegrationPage() {
  const { projectId, isOwner } = useProject();
  const id = useParams().ref!;
  const query = useApi("get", "/project/{projectId}/integrations/{id}", at(projectId, id));
  return (
    <Page
      title={query.data?.name ?? "Integration"}
      description={query.data && KINDS[query.data.kind]}
      back={{ to: "/integrations", label: "Integrations" }}
      actions={isOwner && query.data && <Actions integration={query.data} />}
      width={900}
    >
      <Loaded query={query}>
        {(integration) => (
          <>
            <About integration={integration} />
            {integration.kind === "mcp" && <Tools key={id} integration={integration} />}
            <Calls integration={integration} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Actions({ integration }: Props) {
  const { projectId } = useProject();
  const navigate = useNavigate();
  const runCheck = async () => {
    const error = await check(projectId, integration.id);
    if (error) throw new Error(error);
  };
  return (
    <>
      <ActionButton leftSection={<RefreshCw />} run={runCheck} done="It answered">
        {integration.kind === "mcp" ? "Refresh tools" : "Send a test"}
      </ActionButton>
      <ActionMenu
        name={integration.name}
        actions={actionsOn(projectId, integration, () => navigate("/integrations"))}
      />
    </>
  );
}

function About({ integration }: Props) {
  const { kind, url, secretMask, lastCall, events, includeText } = integration;
  const sending = {
    When: events.map((event) => EVENTS[event]).join(". ") || "Never",
    Sends: includeText ? "Facts, questions and answers" : "Facts, without questions or answers",
  };
  return (
    <>
      {lastCall?.error && (
        <Alert color="red" icon={<CircleAlert />} title="The last call failed">
          {lastCall.error}
        </Alert>
      )}
      <Paper withBorder px="lg" py="sm">
        <Details
          of={{
            Status: <Health of={integration} />,
            Address: url,
            Secret: secretMask ?? "None",
            ...(kind === "webhook" && sending),
          }}
        />
      </Paper>
    </>
  );
}

function Tools({ integration }: Props) {
  const { projectId, isOwner } = useProject();
  return (
    <Section
      title="Tools"
      description="People confirm each call before it is made. Tick the tools that only read, and agents call those without asking."
    >
      {integration.tools.length === 0 ? (
        <Text size="sm">No tools are known yet.</Text>
      ) : (
        <Form
          readOnly={!isOwner}
          initial={{ readOnlyTools: integration.readOnlyTools }}
          done="Saved"
          submit={(values) => save(projectId, integration, values)}
          fields={(field) => (
            <Checkbox.Group label="Read-only" {...field("readOnlyTools")}>
              <Stack gap="sm" mt="xs" style={{ overflowWrap: "anywhere" }}>
                {integration.tools.map(({ name, remoteName, description }) => (
                  <Checkbox key={name} value={name} label={remoteName} description={description} />
                ))}
              </Stack>
            </Checkbox.Group>
          )}
        />
      )}
    </Section>
  );
}

function Calls({ integration }: Props) {
  const { projectId } = useProject();
  const list = useList();
  const params = { ...at(projectId, integration.id).params, query: list.query };
  const names = new Map(integration.tools.map((tool) => [tool.name, tool.remoteName]));
  return (
    <>
      <Title order={2}>Calls</Title>
      <List
        query={useApi("get", "/project/{projectId}/integrations/{id}/calls", { params }, PAGED)}
        list={list}
        empty={<Empty title="No calls yet" />}
        keyOf={(call) => call.id}
        columns={[
          {
            title: "Call",
            cell: ({ action, error }) => <Named name={names.get(action) ?? action} note={error} />,
          },
          {
            title: "Outcome",
            cell: (call) => <Status value={call.error ? "failed" : "success"} />,
          },
          { title: "For", secondary: true, cell: (call) => call.username },
          { title: "Took", secondary: true, cell: (call) => duration(call.durationMs) },
          { title: "When", secondary: true, cell: (call) => <Time at={call.createdAt} /> },
        ]}
      />
    </>
  );
}
