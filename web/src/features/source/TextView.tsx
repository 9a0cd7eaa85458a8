import { Stack } from "@mantine/core";
import { PAGE_SIZE, Pages } from "@/components/List";
import { Loaded } from "@/components/states";
import { Chunks } from "./Chunks";
import { useChunks, usePosition, type Reading } from "./useChunks";

function revealInWindow(chunk: HTMLElement | null) {
  const { top, bottom } = chunk?.getBoundingClientRect() ?? { top: 0, bottom: 0 };
  if (top > innerHeight || bottom < 0) chunk?.scrollIntoView({ block: "center" });
  else chunk?.scrollIntoView({ block: "nearest" });
}

/** A format without pages: the passage is shown among the others of its section. */
export function TextView({ selected, ...reading }: Reading & { selected?: number }) {
  const position = usePosition();
  const offset =
    selected === undefined ? (position.offset ?? 0) : selected - (selected % PAGE_SIZE);
  const query = useChunks(reading, { offset, limit: PAGE_SIZE });
  const turn = (to: number) => {
    position.change({ offset: to, chunk: null, page: null });
    scrollTo({ top: 0 });
  };
  return (
    <Loaded query={query}>
      {({ chunks, total }) => (
        <Stack gap="xs" maw={860}>
          <Chunks
            passages={chunks}
            selected={selected}
            selectedRef={revealInWindow}
            onSelect={(chunk) => position.change({ chunk })}
          />
          <Pages offset={offset} total={total} onChange={turn} />
        </Stack>
      )}
    </Loaded>
  );
}
