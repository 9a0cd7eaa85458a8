import { Group, Text, UnstyledButton } from "@mantine/core";
import type { Ref } from "react";
import type { Schemas } from "@/api/client";
import { describePlace, PassageText } from "@/components/passages";
import classes from "./source.module.css";
import { usePosition } from "./useChunks";

interface Props {
  passages: Schemas["Passage"][];
  selected?: number;
  selectedRef: Ref<HTMLElement>;
  onSelect: (position: number) => void;
  /** The page need not be repeated where it is shown alongside. */
  withoutPage?: boolean;
}

export function Chunks({ passages, selected, selectedRef, onSelect, withoutPage }: Props) {
  const { chunk, marks } = usePosition();
  return passages.map(({ text, metadata }) => {
    const { position, section } = metadata;
    return (
      <article
        key={position}
        ref={position === selected ? selectedRef : undefined}
        className={classes.chunk}
        aria-current={position === selected}
        onClick={() => onSelect(position)}
      >
        <Group justify="space-between" wrap="nowrap" align="start" mb={4}>
          <Text size="xs" fw={600} style={{ overflowWrap: "anywhere" }}>
            {describePlace(withoutPage ? { section } : metadata)}
          </Text>
          {/* For the keyboard: its click reaches the article. */}
          <UnstyledButton fz="xs" c="dimmed" aria-label={`Highlight chunk #${position + 1}`}>
            #{position + 1}
          </UnstyledButton>
        </Group>
        <PassageText text={text} section={section} marks={position === chunk ? marks : []} />
      </article>
    );
  });
}
