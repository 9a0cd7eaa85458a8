import { Group, Stack, Text } from "@mantine/core";
import { Paperclip } from "lucide-react";
import { memo } from "react";
import { CopyButton } from "@/components/Copyable";
import { Failure } from "@/components/states";
import { Slot } from "@/shell/Slot";
import type { Chat } from "./Chat";
import classes from "./chat.module.css";
import { CitedSources, CitedText } from "./citations";
import { ToolSteps } from "./ToolSteps";
import type { Message } from "./transcript";

/** Without `chat` it is read-only, as for reviewing someone's conversation. */
export const MessageView = memo(function MessageView(props: { message: Message; chat?: Chat }) {
  const { message, chat } = props;
  switch (message.role) {
    case "user":
      return (
        <div className={classes.question} dir="auto">
          {message.attachments.map((name, index) => (
            <Group key={index} gap={4} fz="xs" fw={550} wrap="nowrap">
              <Paperclip size={13} /> {name}
            </Group>
          ))}
          {message.text}
        </div>
      );
    case "assistant":
      return (
        <Stack gap="xs" component="article" aria-label="Answer">
          <ToolSteps steps={message.steps} />
          {message.text && <CitedText message={message} />}
          <CitedSources citations={message.citations} />
          {message.nearest.length > 0 && (
            <Stack gap={4} role="group" aria-label="Nearest passages">
              <Text size="xs" c="dimmed">
                The nearest passages, which may not answer:
              </Text>
              <CitedSources citations={message.nearest} />
            </Stack>
          )}
          {chat && message.text && !message.unsaved && (
            <Group gap={0} ml={-6} mt={-4}>
              <CopyButton text={message.text} />
              <Slot name="messageActions" chat={chat} message={message} />
            </Group>
          )}
        </Stack>
      );
    case "error":
      return <Failure error={message.text} />;
    default:
      return (
        <Text size="xs" c="dimmed" ta="center">
          {message.text}
        </Text>
      );
  }
});
