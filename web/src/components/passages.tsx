/** Showing a passage of a source, and linking to it. */
import { withQuery } from "@/shell/places";
import classes from "./Markdown.module.css";

export interface Whereabouts {
  knowledgeRef: string;
  revision: number;
  position: number;
  section: string;
  page?: number | null;
  sheet?: string | null;
  rows?: number[] | null;
  highlights?: Span[];
}

/** From the first code point to the one after the last. */
export type Span = number[];

/** The address that opens a source with this passage highlighted. */
export function passageAddress(project: string, passage: Whereabouts) {
  const { knowledgeRef, revision, page, position } = passage;
  const mark = passage.highlights?.map((span) => span.join("-")).join() || undefined;
  const query = { project, revision, page, chunk: position, mark };
  return withQuery(`/knowledge/${knowledgeRef}`, query);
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

/** Splits text into tables and the lines between. The chunker writes a table row as "a | b". */
function runsOf(text: string) {
  const runs: string[][] = [];
  for (const line of text.split("\n")) {
    const run = runs.at(-1);
    if (run && fitsUnder(cellsOf(run[0]!), cellsOf(line))) run.push(line);
    else runs.push([line]);
  }
  return runs;
}

/** A row leaves out its last empty cells, and names a value that comes after a long gap. */
function fitsUnder(header: string[], row: string[]) {
  if (row.length === header.length) return true;
  const named = row.some((cell) =>
    header.some((label) => cell.trim().startsWith(`${label.trim()}: `)),
  );
  return row.length > 1 && row.length < header.length && !named;
}

function cellsOf(line: string) {
  return line.split(/(?:^| )\|(?= |$)/);
}

const MARK = "\0"; // No stored text holds it.

/** Each line and cell is marked by itself, since they are drawn apart. */
function withMarks(text: string, section: string, marks: Span[]) {
  const characters = [...text];
  const bodyStart = bodyOf(text, section) === text ? 0 : [...section].length;
  for (const [start = 0, end] of marks) {
    const marked = characters.slice(start, end).join("");
    if (!marked || start < bodyStart) continue;
    const wrapped = marked.replace(/[^\s|](?:[^\n|]*[^\s|])?/g, `${MARK}$&${MARK}`);
    characters.fill("", start, end)[start] = wrapped;
  }
  return characters.join("");
}

function Marked({ text }: { text: string }) {
  return text.split(MARK).map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part));
}

/** The document's own characters, exactly, with its tables drawn. */
export function PassageText(props: { text: string; section: string; marks?: Span[] }) {
  const { section, marks = [] } = props;
  const text = withMarks(props.text, section, marks);
  return (
    <div className={classes.prose} dir="auto">
      {runsOf(bodyOf(text, section)).map((lines, index) =>
        cellsOf(lines[0]!).length > 1 && lines.length > 1 ? (
          <Rows key={index} lines={lines} />
        ) : (
          <div key={index} style={{ whiteSpace: "pre-wrap" }}>
            <Marked text={lines.join("\n")} />
          </div>
        ),
      )}
    </div>
  );
}

function Rows({ lines }: { lines: string[] }) {
  return (
    <div className={classes.scrolls} tabIndex={0}>
      <table>
        <tbody>
          {lines.map((line, row) => (
            <tr key={row}>
              {cellsOf(line).map((cell, column) => (
                <td key={column}>
                  <Marked text={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
