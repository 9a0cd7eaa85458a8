import { Code, Group } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import { IconButton } from "./IconButton";

export function CopyButton({ text }: { text: string }) {
  const { copy, copied } = useClipboard();
  // Browsers offer the clipboard only over HTTPS and on localhost.
  if (!navigator.clipboard) return null;
  const [icon, label] = copied ? [Check, "Copied"] : [Copy, "Copy"];
  return <IconButton icon={icon} label={label} size="md" onClick={() => copy(text)} />;
}

export function Copyable({ text }: { text: string }) {
  return (
    <Group gap="xs" wrap="nowrap" align="start">
      <Code
        block
        flex={1}
        style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere", userSelect: "all" }}
      >
        {text}
      </Code>
      <CopyButton text={text} />
    </Group>
  );
}
