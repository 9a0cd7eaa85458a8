import { Button, Flex, Group, Stack, VisuallyHidden } from "@mantine/core";
import { SquarePen } from "lucide-react";
import { useEffect } from "react";
import { useLocation } from "react-router";
import { DocumentTitle } from "@/components/Page";
import { Failure } from "@/components/states";
import { useUrlState } from "@/lib/useUrlState";
import { useSession } from "@/shell/session";
import { assistant } from "./assistant";
import classes from "./assistant.module.css";
import AssistantView from "./AssistantView";
import { ConversationButtons, Conversations } from "./Conversations";

export default function ChatPage() {
  useConversationInAddress();
  if (!useSession().can("ai:chat:use")) return <Failure error="None of your roles allows chat." />;
  return (
    <Flex h="calc(100dvh - var(--top-bar))" direction={{ base: "column", md: "row" }}>
      <DocumentTitle title="Chat" />
      <VisuallyHidden component="h1">Chat</VisuallyHidden>
      <Stack
        className={classes.conversations}
        visibleFrom="md"
        gap="xs"
        component="section"
        aria-label="Conversations"
      >
        <Button
          variant="default"
          flex="none"
          leftSection={<SquarePen />}
          onClick={() => assistant.open(null)}
        >
          New chat
        </Button>
        <Conversations />
      </Stack>
      <Group hiddenFrom="md" gap={0} justify="end" px="xs" pt={4}>
        <ConversationButtons />
      </Group>
      <AssistantView />
    </Flex>
  );
}

function useConversationInAddress() {
  const [, change] = useUrlState();
  const location = useLocation();
  useEffect(() => {
    const named = new URLSearchParams(location.search).get("c");
    if (named) assistant.open(named);
    let written = named;
    const write = () => {
      const { conversationId } = assistant.state;
      if (conversationId === written) return;
      written = conversationId;
      change({ c: conversationId }, { replace: !named });
    };
    write();
    return assistant.subscribe(write);
  }, [location, change]);
}
