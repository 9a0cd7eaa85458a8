import { Group, Loader, Stack, Text } from "@mantine/core";
import { useIntersection } from "@mantine/hooks";
import { useEffect, useRef, type ReactNode } from "react";
import { Loading } from "@/components/states";
import { useStore } from "@/lib/Store";
import type { Chat } from "./Chat";
import classes from "./chat.module.css";
import { Composer } from "./Composer";
import { ConfirmationCard } from "./ConfirmationCard";
import { MessageView } from "./MessageView";
import { StandingApprovals } from "./StandingApprovals";

interface Props {
  chat: Chat;
  /** Shown before the first message. */
  welcome: ReactNode;
  /** Shown above the composer. */
  notice?: ReactNode;
}

/** A conversation and its composer. It fills a flex parent of fixed height. */
export function ChatView({ chat, welcome, notice }: Props) {
  const messages = useStore(chat, "messages");
  const confirmation = useStore(chat, "confirmation");
  const busy = useStore(chat, "busy");
  const loading = useStore(chat, "loading");
  const hasMore = useStore(chat, "hasMore");
  const connection = useStore(chat, "connection");
  const scroller = useRef<HTMLDivElement>(null);
  const input = useRef<HTMLTextAreaElement>(null);
  const scrollToEnd = () => scroller.current?.scrollTo({ top: 0 });
  useEffect(() => {
    if (confirmation) scrollToEnd();
  }, [confirmation]);

  return (
    <div className={classes.view}>
      <div
        ref={scroller}
        className={classes.scroller}
        tabIndex={0}
        role="log"
        aria-label="Conversation"
        aria-busy={busy && !confirmation}
      >
        <Stack
          className={classes.column}
          flex="1 0 auto"
          justify={messages.length > 0 ? "start" : "center"}
        >
          {hasMore && <Older key={messages[0]?.id} chat={chat} />}
          {messages.length === 0 && (loading ? <Loading /> : welcome)}
          {messages.map((message) => (
            <MessageView key={message.id} message={message} chat={chat} />
          ))}
          {confirmation && (
            <ConfirmationCard
              key={confirmation.id}
              card={confirmation}
              onAnswer={(approved, scope) => {
                chat.answer(confirmation.id, approved, scope);
                input.current?.focus();
              }}
            />
          )}
          {busy && !confirmation && <Loader type="dots" size="sm" color="gray" />}
        </Stack>
      </div>
      <Stack className={classes.column} pt={0} gap="xs">
        {connection === "lost" && (
          <Group gap="xs" role="status" justify="center">
            <Loader size={12} color="gray" />
            <Text size="xs" c="dimmed">
              Reconnecting…
            </Text>
          </Group>
        )}
        {notice}
        <StandingApprovals chat={chat} />
        <Composer
          chat={chat}
          inputRef={input}
          onSend={() => {
            scrollToEnd();
            input.current?.focus();
          }}
        />
      </Stack>
    </div>
  );
}

function Older({ chat }: { chat: Chat }) {
  const { ref, entry } = useIntersection();
  useEffect(() => {
    if (entry?.isIntersecting) chat.loadOlder();
  }, [chat, entry]);
  return (
    <Group ref={ref} justify="center" role="status" aria-label="Loading older messages">
      <Loader size="xs" color="gray" />
    </Group>
  );
}
