import { Box, Text, Tooltip } from "@mantine/core";
import type { Parent, PhrasingContent, Root, RootContent } from "mdast";
import { createContext, use, useMemo, type ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { Markdown } from "@/components/Markdown";
import { bodyOf, describePlace, passageAddress } from "@/components/passages";
import classes from "./chat.module.css";

type Citation = Schemas["Citation"];

/** Called as a citation opens, so that a chat can make room for it. */
export const OnOpenCitation = createContext<(() => void) | undefined>(undefined);

const MARKER = /\[(\d+(?:\s*,\s*\d+)*)\]/;

/** Turns "[2]" and "[1, 2]" into <cite> elements, except in code and links. */
function markCitations(node: Parent) {
  node.children = node.children.flatMap((child): RootContent[] => {
    if ("children" in child && child.type !== "link") markCitations(child);
    if (child.type !== "text") return [child];
    return child.value.split(MARKER).map((value, index): PhrasingContent => {
      const text = { type: "text", value } as const;
      return index % 2 ? { type: "emphasis", data: { hName: "cite" }, children: [text] } : text;
    });
  });
}

const PLUGINS = [() => (root: Root) => markCitations(root)];

export function CitedText({ text, citations }: { text: string; citations: Citation[] }) {
  const components = useMemo(() => {
    const cite = ({ children }: { children?: ReactNode }) => {
      const numbers = String(children).split(",").map(Number);
      const cited = numbers.map((number) => citations.find((one) => one.number === number));
      if (!cited.some(Boolean)) return `[${children}]`;
      return cited.map((one, at) =>
        one ? <Marker key={at} citation={one} /> : `[${numbers[at]}]`,
      );
    };
    return { cite };
  }, [citations]);
  return <Markdown text={text} plugins={PLUGINS} components={components} />;
}

function Marker({ citation }: { citation: Citation }) {
  const onOpen = use(OnOpenCitation);
  if (!citation.available) return <span className={classes.number}>{citation.number}</span>;
  const excerpt = (
    <Text size="xs" lineClamp={6}>
      {bodyOf(citation.text, citation.section)}
    </Text>
  );
  return (
    <Tooltip label={excerpt} multiline maw={340}>
      <Link
        className={classes.number}
        to={passageAddress(citation.projectId, citation)}
        aria-label={`Citation ${citation.number}: ${citation.name}`}
        onClick={onOpen}
      >
        {citation.number}
      </Link>
    </Tooltip>
  );
}

export function CitedSources({ citations }: { citations: Citation[] }) {
  const onOpen = use(OnOpenCitation);
  const card = (citation: Citation) => {
    const content = (
      <>
        <span className={classes.number}>{citation.number}</span>
        <Box miw={0}>
          <Text size="xs" fw={550} truncate>
            {citation.name}
          </Text>
          <Text size="xs" c="dimmed" truncate>
            {citation.available ? describePlace(citation) : "No longer available to you"}
          </Text>
        </Box>
      </>
    );
    const to = passageAddress(citation.projectId, citation);
    return citation.available ? (
      <Link key={citation.number} className={classes.source} to={to} onClick={onOpen}>
        {content}
      </Link>
    ) : (
      <div key={citation.number} className={classes.source}>
        {content}
      </div>
    );
  };
  return citations.length > 0 && <div className={classes.sources}>{citations.map(card)}</div>;
}
