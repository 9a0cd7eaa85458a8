/** Showing a passage of a source, and linking to it. */
import { Text } from "@mantine/core";
import { withQuery } from "@/shell/places";
import { Markdown } from "./Markdown";

export interface Whereabouts {
  knowledgeRef: string;
  revision: number;
  position: number;
  section: string;
  page?: number | null;
  sheet?: string | null;
  rows?: number[] | null;
}

/** The address that opens a source with this passage highlighted. */
export function passageAddress(project: string, passage: Whereabouts) {
  const { knowledgeRef, revision, page, position } = passage;
  return withQuery(`/knowledge/${knowledgeRef}`, { project, revision, page, chunk: position });
}

/** "Page 3 · Returns > Refunds" */
export function describePlace({
  page,
  section,
  rows,
}: Pick<Whereabouts, "page" | "section" | "rows">) {
  const range = rows?.length && `Rows ${rows[0]}–${rows.at(-1)}`;
  return [page && `Page ${page}`, section, range].filter(Boolean).join(" · ");
}

/** A chunk's text starts with its section, which is shown apart. */
export function bodyOf(text: string, section: string) {
  return section && text.startsWith(`${section}\n`) ? text.slice(section.length).trim() : text;
}

const TABLE = /^(\|.*\|\n\|[-:| ]+\|(?:\n\|.*\|)*)$/m;

/** The document's own characters, exactly; only the tables that parsing made are drawn. */
export function PassageText({ text, section }: { text: string; section: string }) {
  return bodyOf(text, section)
    .split(TABLE)
    .map((part, index) =>
      index % 2 ? (
        <Markdown key={index} text={part} />
      ) : (
        <Text
          key={index}
          size="sm"
          lh={1.6}
          dir="auto"
          style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}
        >
          {part.trim()}
        </Text>
      ),
    );
}
