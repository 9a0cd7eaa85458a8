import { Group, NumberInput, Stack, Text } from "@mantine/core";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { API, type Schemas } from "@/api/client";
import { IconButton } from "@/components/IconButton";
import { Failure, Loaded, Loading } from "@/components/states";
import { withQuery } from "@/shell/places";
import { useProject } from "@/shell/session";
import { Chunks } from "./Chunks";
import classes from "./source.module.css";
import { useChunks, usePosition, type Reading } from "./useChunks";

type Passage = Schemas["Passage"];

/** The original page beside its chunks. A click on either highlights the other. */
export function PageView({
  pageCount,
  selected,
  ...reading
}: Reading & { pageCount: number; selected?: Passage }) {
  const { projectId } = useProject();
  const { chunk, change, ...position } = usePosition();
  const page = Math.min(position.page || selected?.metadata.page || 1, pageCount);
  const query = useChunks(reading, { page });
  const image = withQuery(
    `${API}/project/${projectId}/knowledge/${reading.source.ref}/pages/${page}`,
    {
      revision: reading.revision,
      width: devicePixelRatio > 1 ? 1800 : 1200,
    },
  );
  const select = (to: number) => change({ chunk: to, page });
  const passages = query.data?.chunks ?? [];

  return (
    <Stack gap="xs">
      <Pager
        page={page}
        pageCount={pageCount}
        onChange={(to) => change({ page: to, chunk: null })}
      />
      <div className={classes.split}>
        <div
          className={`${classes.side} ${classes.paper}`}
          tabIndex={0}
          role="region"
          aria-label="Original page"
        >
          <Sheet
            key={image}
            image={image}
            page={page}
            passages={passages}
            selected={chunk}
            onSelect={select}
          />
        </div>
        <Stack className={classes.side} gap="xs" role="region" aria-label="Chunks">
          <Loaded query={query}>
            {({ total }) =>
              total === 0 ? (
                <Text size="sm" c="dimmed">
                  No chunk starts on this page.
                </Text>
              ) : (
                <Chunks
                  passages={passages}
                  selected={chunk}
                  selectedRef={revealIfBeside}
                  onSelect={select}
                  withoutPage
                />
              )
            }
          </Loaded>
        </Stack>
      </div>
    </Stack>
  );
}

/** A ref for whatever has just been highlighted. */
export function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

/** Where the chunks are below the page, it is the page's highlight that stays in view. */
function revealIfBeside(chunk: HTMLElement | null) {
  if (chunk && getComputedStyle(chunk.parentElement!).overflowY === "auto") reveal(chunk);
}

interface SheetProps {
  image: string;
  page: number;
  passages: Passage[];
  selected?: number;
  onSelect: (position: number) => void;
}

function Sheet({ image, page, passages, selected, onSelect }: SheetProps) {
  const [state, setState] = useState<"loading" | "loaded" | "failed">("loading");
  if (state === "failed") {
    return <Failure error="This page could not be shown." retry={() => setState("loading")} />;
  }
  const percent = (fraction: number) => `${fraction * 100}%`;
  const boxes = ({ metadata: { position, boxes: all } }: Passage) =>
    all
      ?.filter((box) => box.page === page)
      .map(({ left, top, right, bottom }, index) => (
        <div
          key={`${position} ${index}`}
          ref={position === selected && index === 0 ? reveal : undefined}
          className={classes.box}
          data-chunk={position}
          data-selected={position === selected || undefined}
          style={{
            left: percent(left),
            top: percent(top),
            width: percent(right - left),
            height: percent(bottom - top),
          }}
          onClick={() => onSelect(position)}
        />
      ));
  return (
    <div className={classes.sheet}>
      {state === "loading" && <Loading />}
      <img
        src={image}
        alt={state === "loaded" ? `Page ${page}` : ""}
        onLoad={() => setState("loaded")}
        onError={() => setState("failed")}
      />
      {state === "loaded" && passages.flatMap(boxes)}
    </div>
  );
}

function Pager({
  page,
  pageCount,
  onChange,
}: {
  page: number;
  pageCount: number;
  onChange: (page: number) => void;
}) {
  const go = (input: HTMLInputElement) => {
    const to = Number(input.value);
    if (to !== page && to >= 1 && to <= pageCount) onChange(to);
  };
  return (
    <Group gap={6}>
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        size={30}
        variant="default"
        disabled={page === 1}
        onClick={() => onChange(page - 1)}
      />
      <NumberInput
        key={page}
        w={56}
        size="xs"
        hideControls
        allowDecimal={false}
        aria-label="Page"
        defaultValue={page}
        onBlur={(event) => go(event.currentTarget)}
        onKeyDown={(event) => event.key === "Enter" && go(event.currentTarget)}
      />
      <Text size="xs" c="dimmed">
        of {pageCount.toLocaleString()}
      </Text>
      <IconButton
        icon={ChevronRight}
        label="Next page"
        size={30}
        variant="default"
        disabled={page === pageCount}
        onClick={() => onChange(page + 1)}
      />
    </Group>
  );
}
