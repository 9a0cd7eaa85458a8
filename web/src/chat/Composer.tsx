import { Group, Pill, Textarea } from "@mantine/core";
import { ArrowUp, Paperclip, Square } from "lucide-react";
import type { Ref } from "react";
import { IconButton } from "@/components/IconButton";
import { PickFiles } from "@/components/PickFiles";
import { useStore } from "@/lib/Store";
import { Slot } from "@/shell/Slot";
import { attach } from "./attachments";
import type { Chat } from "./Chat";
import classes from "./chat.module.css";

interface Props {
  chat: Chat;
  inputRef: Ref<HTMLTextAreaElement>;
  onSend: () => void;
}

export function Composer({ chat, inputRef, onSend }: Props) {
  const draft = useStore(chat, "draft");
  const attachments = useStore(chat, "attachments");
  const busy = useStore(chat, "busy");
  const connected = useStore(chat, "connection") === "open";
  const send = () => {
    chat.send();
    onSend();
  };

  return (
    <div className={classes.composer}>
      <Group gap={4} pt={attachments.length > 0 ? 6 : 0}>
        {attachments.map(({ name }, index) => (
          <Pill
            key={index}
            withRemoveButton
            removeButtonProps={{
              "aria-label": `Remove ${name}`,
              "aria-hidden": false,
              tabIndex: 0,
            }}
            onRemove={() => chat.set({ attachments: attachments.toSpliced(index, 1) })}
          >
            {name}
          </Pill>
        ))}
      </Group>
      <Textarea
        ref={inputRef}
        variant="unstyled"
        px={6}
        autosize
        maxRows={10}
        autoFocus
        aria-label="Message"
        placeholder="Ask a question…"
        value={draft}
        onChange={(event) => chat.set({ draft: event.currentTarget.value })}
        onPaste={({ clipboardData }) => {
          // Copied spreadsheet cells come with a picture of themselves.
          if (!clipboardData.getData("text/plain")) void attach(chat, [...clipboardData.files]);
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          send();
        }}
      />
      <Group gap={2}>
        <PickFiles onPick={(files) => attach(chat, files)}>
          {(open) => <IconButton icon={Paperclip} label="Attach files" onClick={open} />}
        </PickFiles>
        <Slot name="composer" chat={chat} />
        <IconButton
          ml="auto"
          variant="filled"
          color="brand"
          radius="xl"
          icon={busy ? Square : ArrowUp}
          label={busy ? "Stop" : "Send"}
          disabled={!connected || (!busy && !draft.trim() && attachments.length === 0)}
          onClick={busy ? () => chat.stop() : send}
        />
      </Group>
    </div>
  );
}
