import { Badge, Combobox, Group, Stack, Text, Textarea, useCombobox } from "@mantine/core";
import type { TextareaProps } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { FileText, TriangleAlert } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useApi } from "@/api/client";
import { useProject } from "@/shell/session";

interface Props extends Pick<TextareaProps, "classNames"> {
  value: string;
  onChange: (value: string) => void;
}

const PREFIX = "knowledge:";
const BEING_TYPED = /(?<![\w.])@([^\s@;]{0,60})$/;
const REFERENCE = /@knowledge: ?[\w{}-]+/gi;

/** A text area that completes `@knowledge:` references, and lists the sources that they name. */
export function InstructionsInput({ value, onChange, ...look }: Props) {
  const { projectId } = useProject();
  const input = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState<number | null>(null);
  const typing = caret === null ? null : BEING_TYPED.exec(value.slice(0, caret));
  const typed = typing?.[1] ?? "";
  const q = PREFIX.startsWith(typed) ? "" : typed.replace(PREFIX, "");
  const found = useApi(
    "get",
    "/project/{projectId}/knowledgeSpecifications",
    { params: { path: { projectId }, query: { q, limit: 8 } } },
    { enabled: typing !== null, placeholderData: keepPreviousData },
  ).data;
  const opened = typing !== null && !!found?.length;
  const combobox = useCombobox({ opened, onOpenedChange: (open) => open || setCaret(null) });
  const { selectFirstOption } = combobox;
  useEffect(() => void (opened && selectFirstOption()), [opened, found, selectFirstOption]);

  const complete = (ref: string) => {
    if (!typing) return;
    const head = `${value.slice(0, typing.index)}@${PREFIX}${ref};`;
    flushSync(() => {
      onChange(head + value.slice(typing.index + typing[0].length));
      setCaret(null);
    });
    input.current?.setSelectionRange(head.length, head.length);
  };

  return (
    <Stack gap={6}>
      <Combobox store={combobox} onOptionSubmit={complete}>
        <Combobox.Target withKeyboardNavigation={opened} withAriaAttributes={false}>
          <Textarea
            ref={input}
            label="Instructions"
            description="It searches the project’s global sources. Type @ to name another source."
            autosize
            minRows={7}
            maxRows={20}
            value={value}
            onChange={({ currentTarget }) => {
              onChange(currentTarget.value);
              setCaret(currentTarget.selectionStart);
            }}
            onClick={() => setCaret(null)}
            onBlur={() => setCaret(null)}
            {...look}
          />
        </Combobox.Target>
        <Combobox.Dropdown>
          <Combobox.Options aria-label="Sources">
            {found?.map(({ ref, name }) => (
              <Combobox.Option key={ref} value={ref}>
                {name}
              </Combobox.Option>
            ))}
          </Combobox.Options>
        </Combobox.Dropdown>
      </Combobox>
      <NamedSources instructions={value} />
    </Stack>
  );
}

function NamedSources({ instructions }: { instructions: string }) {
  const { projectId } = useProject();
  const [text] = useDebouncedValue([...new Set(instructions.match(REFERENCE))].join(" "), 250);
  const { data } = useApi(
    "get",
    "/project/{projectId}/agents/references",
    { params: { path: { projectId }, query: { text } } },
    { enabled: text !== "", placeholderData: keepPreviousData },
  );
  if (!text || !data) return null;
  return (
    <Group gap={4} role="group" aria-label="Named sources">
      {data.map(({ ref, name }) => (
        <Badge
          key={ref}
          title={ref}
          color={name ? "gray" : "red"}
          leftSection={name ? <FileText size={12} /> : <TriangleAlert size={12} />}
        >
          {name ?? `Broken: ${ref}`}
        </Badge>
      ))}
      {data.some(({ name }) => !name) && (
        <Text size="xs" c="dimmed">
          A broken reference names no source that you can read.
        </Text>
      )}
    </Group>
  );
}
