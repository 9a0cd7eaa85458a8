import { Box, Group, Text, Tooltip } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { createContext, use, useMemo, type ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { Markdown } from "@/components/Markdown";
import { bodyOf, describePlace, passageAddress } from "@/components/passages";
import { annotated, remarkAnnotations } from "./annotations";
import classes from "./chat.module.css";
import type { Message } from "./transcript";

type Citation = Schemas["Citation"];

/** Called as a citation opens, so that a chat can make room for it. */
export const OnOpenCitation = createContext<(() => void) | undefined>(undefined);

const PLUGINS = [remarkAnnotations];
const UNSUPPORTED = "Not found in the sources";

export function CitedText({ message }: { message: Message }) {
  const { citations } = message;
  const components = useMemo(() => {
    const cite = ({ children }: { children?: ReactNode }) => {
      const numbers = String(children).split(",").map(Number);
      const cited = citations.filter(({ number }) => numbers.includes(number));
      return cited.map((one) => <Marker key={one.number} citation={one} />);
    };
    return { cite, mark: Unsupported };
  }, [citations]);
  return (
    <>
      <Markdown text={annotated(message)} plugins={PLUGINS} components={components} />
      {message.unsupported.length > 0 && (
        <Group gap={6} c="dimmed" fz="xs" wrap="nowrap" role="note">
          <TriangleAlert size={14} />
          What is underlined was not found in the sources. Check it before you rely on it.
        </Group>
      )}
    </>
  );
}

function Unsupported({ children }: { children?: ReactNode }) {
  return (
    <mark className={classes.unsupported} title={UNSUPPORTED}>
      {children}
    </mark>
  );
}

/** The sentences that matter, or else the whole passage. */
function gist({ text, section, highlights }: Citation) {
  const sentences = highlights.map(([start, end]) => [...text].slice(start, end).join(""));
  return sentences.join(" … ") || bodyOf(text, section);
}

function Marker({ citation }: { citation: Citation }) {
  const onOpen = use(OnOpenCitation);
  if (!citation.available) return <span className={classes.number}>{citation.number}</span>;
  const excerpt = (
    <Text size="xs" lineClamp={6}>
      {gist(citation)}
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
  const card = (citation: Citation, at: number) => {
    const content = (
      <>
        {citation.number > 0 && <span className={classes.number}>{citation.number}</span>}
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
      <Link key={at} className={classes.source} to={to} onClick={onOpen}>
        {content}
      </Link>
    ) : (
      <div key={at} className={classes.source}>
        {content}
      </div>
    );
  };
  return citations.length > 0 && <div className={classes.sources}>{citations.map(card)}</div>;
}
