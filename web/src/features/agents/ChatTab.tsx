import { Group, Paper, SegmentedControl, Stack, Text } from "@mantine/core";
import { Bot } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { Chat } from "@/chat/Chat";
import { ChatView } from "@/chat/ChatView";
import { Empty, Failure } from "@/components/states";
import { ConversationButtons } from "@/features/chat/Conversations";
import { useUrlState } from "@/lib/useUrlState";
import { useSession } from "@/shell/session";
import type { AgentProps } from "./api";

export default function ChatTab({ agent }: AgentProps) {
  const [params, change] = useUrlState();
  const choices = [
    agent.published && { value: "published", label: "Published" },
    agent.preview && { value: "preview", label: "Preview" },
    agent.latest && { value: "draft", label: "Latest draft" },
  ].filter((choice) => !!choice);
  const asked = choices.find(({ value }) => value === (params.get("with") ?? "published"));
  const chosen = (asked ?? choices[0]!).value;
  const address = chosen === "published" ? agent.id : `${agent.id}:${chosen}`;
  if (!useSession().can("ai:chat:use")) return <Failure error="None of your roles allows chat." />;
  const chooser = choices.length > 1 && (
    <SegmentedControl
      size="xs"
      aria-label="Revision"
      data={choices}
      value={chosen}
      onChange={(value) => change({ with: value, c: null })}
    />
  );
  // A conversation stays with the revision that it began with, so it opens only under that choice.
  const opened = asked ? params.get("c") : null;
  return <Talk key={address} {...{ agent, address, chosen, opened, chooser }} />;
}

interface TalkProps extends AgentProps {
  address: string;
  chosen: string;
  opened: string | null;
  chooser: ReactNode;
}

function Talk({ agent, address, chosen, opened, chooser }: TalkProps) {
  const [, change] = useUrlState();
  const [chat] = useState(() => {
    const made = new Chat({ agentId: address });
    made.open(opened);
    return made;
  });
  useEffect(() => chat.connect(), [chat]);
  // In the address, so that Back from a citation returns to the conversation.
  useEffect(() => {
    let written = chat.state.conversationId;
    return chat.subscribe(() => {
      if (written !== chat.state.conversationId)
        change({ c: (written = chat.state.conversationId), with: chosen });
    });
  }, [chat, change, chosen]);
  return (
    <Paper withBorder>
      <Stack gap={0} h="max(26rem, 100dvh - 17rem)">
        <Group gap={0} p="xs" pb={0}>
          {chooser}
          <Group gap={0} ml="auto">
            <ConversationButtons chat={chat} agentId={address} />
          </Group>
        </Group>
        <ChatView
          chat={chat}
          welcome={
            <Empty icon={Bot} title={`Ask ${agent.name}`}>
              It answers from documents that you may read, and cites them.
            </Empty>
          }
          notice={
            <Text size="xs" c="dimmed" ta="center">
              This agent’s editors can review your conversations with it.
            </Text>
          }
        />
      </Stack>
    </Paper>
  );
}
