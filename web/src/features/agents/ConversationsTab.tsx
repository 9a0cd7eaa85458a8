import { Button, Group, Stack, Text } from "@mantine/core";
import { MessagesSquare } from "lucide-react";
import { useApi, type Schemas } from "@/api/client";
import { MessageView } from "@/chat/MessageView";
import { List, PAGED, useList } from "@/components/List";
import { Section } from "@/components/Page";
import { Empty, Loaded } from "@/components/states";
import { Named, Time } from "@/components/values";
import { useUrlState } from "@/lib/useUrlState";
import { Slot } from "@/shell/Slot";
import { at, type AgentProps } from "./api";

const DOORS: Record<string, string> = { chat: "web app", openai: "API", test: "test" };
const RATINGS = { up: "Rated good", down: "Rated bad" };

function describe({ username, channel, revision, trial }: Schemas["ReviewedConversation"]) {
  const parts = [username, DOORS[channel] ?? channel, `revision ${revision}`, trial && "trial"];
  return parts.filter(Boolean).join(" · ");
}

export default function ConversationsTab({ agent }: AgentProps) {
  const id = useUrlState()[0].get("c");
  return id ? <Transcript agent={agent} id={id} /> : <Conversations agent={agent} />;
}

function Conversations({ agent }: AgentProps) {
  const list = useList();
  const params = { ...at(agent).params, query: list.query };
  const path = "/project/{projectId}/agents/{agentId}/conversations";
  return (
    <Stack gap="sm">
      <Text size="sm" c="dimmed">
        A conversation that drew on a source that you may not read is left out.
      </Text>
      <List
        query={useApi("get", path, { params }, PAGED)}
        list={list}
        keyOf={({ id }) => id}
        columns={[
          {
            title: "Conversation",
            cell: (row) => (
              <Named name={row.title} note={describe(row)} to={`?tab=conversations&c=${row.id}`} />
            ),
          },
          { title: "Messages", cell: ({ messageCount }) => messageCount, secondary: true },
          { title: "Last message", cell: ({ updatedAt }) => <Time at={updatedAt} /> },
        ]}
        empty={
          <Empty icon={MessagesSquare} title="No conversations yet">
            What people ask this agent appears here.
          </Empty>
        }
      />
    </Stack>
  );
}

function Transcript({ agent, id }: AgentProps & { id: string }) {
  const [, change] = useUrlState();
  const path = "/project/{projectId}/agents/{agentId}/conversations/{id}";
  const back = (
    <Button variant="default" size="xs" onClick={() => change({ c: null }, { replace: false })}>
      All conversations
    </Button>
  );
  return (
    <Loaded query={useApi("get", path, at(agent, { id }))}>
      {(transcript) => (
        <Section title={transcript.title} description={describe(transcript)} actions={back}>
          <Stack maw={780} mx="auto">
            {transcript.messages.map((message) => (
              <Stack key={message.id} gap={4}>
                <MessageView message={message} />
                {message.role === "assistant" && (
                  <Group gap="xs" fz="xs" c="dimmed">
                    <Slot
                      name="reviewedMessageActions"
                      agent={agent}
                      messages={transcript.messages}
                      message={message}
                    />
                    {message.feedback && RATINGS[message.feedback]}
                  </Group>
                )}
              </Stack>
            ))}
          </Stack>
        </Section>
      )}
    </Loaded>
  );
}
