import { Button, Group, NavLink, Stack, Text, TextInput } from "@mantine/core";
import { History, Pencil, SquarePen } from "lucide-react";
import { useState } from "react";
import { api, useApi, type Schemas } from "@/api/client";
import type { Chat } from "@/chat/Chat";
import { ActionMenu } from "@/components/ActionMenu";
import { deleteAction, openDialog, openForm } from "@/components/dialogs";
import { IconButton } from "@/components/IconButton";
import { PAGED } from "@/components/List";
import { Loaded } from "@/components/states";
import { useStore } from "@/lib/Store";
import { assistant, drawer } from "./assistant";

type Conversation = Schemas["ConversationView"];

const AT_ONCE = 50;

/** Those with the assistant, unless an agent and its chat are given. */
interface Props {
  chat?: Chat;
  agentId?: string;
}

export function Conversations({
  chat = assistant,
  agentId,
  onOpen,
}: Props & { onOpen?: () => void }) {
  const [offset, setOffset] = useState(0);
  const query = useApi(
    "get",
    "/ai/conversations",
    { params: { query: { agentId, offset, limit: AT_ONCE } } },
    PAGED,
  );
  const openId = useStore(chat, "conversationId");
  const turn = (label: string, by: number) => (
    <Button variant="subtle" size="xs" onClick={() => setOffset(offset + by)}>
      {label}
    </Button>
  );
  return (
    <Loaded query={query}>
      {({ items, total }) => (
        <Stack gap={2}>
          {total === 0 && (
            <Text size="sm" c="dimmed" p="xs">
              Your conversations will be listed here.
            </Text>
          )}
          {offset > 0 && turn("Newer", -AT_ONCE)}
          {items.map((conversation) => (
            <Group key={conversation.id} gap={2} wrap="nowrap">
              <NavLink
                component="button"
                noWrap
                miw={0}
                label={conversation.title}
                active={conversation.id === openId}
                onClick={() => {
                  chat.open(conversation.id);
                  onOpen?.();
                }}
              />
              <ActionMenu
                name={conversation.title}
                actions={[
                  { label: "Rename", icon: Pencil, run: () => rename(conversation) },
                  deleteAction(conversation.title, "Its messages are deleted for good.", () =>
                    remove(chat, conversation.id),
                  ),
                ]}
              />
            </Group>
          ))}
          {offset + AT_ONCE < total && turn("Older", AT_ONCE)}
        </Stack>
      )}
    </Loaded>
  );
}

/** For where there is no room for the list. */
export function ConversationButtons({ chat = assistant, agentId }: Props) {
  const choose = () =>
    openDialog("Conversations", (close) => (
      <Conversations chat={chat} agentId={agentId} onOpen={close} />
    ));
  return (
    <>
      <IconButton icon={SquarePen} label="New chat" onClick={() => chat.open(null)} />
      <IconButton icon={History} label="Conversations" onClick={choose} />
    </>
  );
}

function rename({ id, title }: Conversation) {
  openForm({
    title: "Rename conversation",
    initial: { title },
    fields: (field) => <TextInput label="Title" required data-autofocus {...field("title")} />,
    submit: (body) =>
      api.PUT("/ai/conversations/{conversationId}", {
        params: { path: { conversationId: id } },
        body,
      }),
  });
}

async function remove(chat: Chat, id: string) {
  if (chat.state.conversationId === id) chat.open(null);
  if (drawer.state.own === id) drawer.set({ own: null });
  await api.DELETE("/ai/conversations/{conversationId}", {
    params: { path: { conversationId: id } },
  });
}
