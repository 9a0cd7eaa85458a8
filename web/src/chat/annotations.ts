/**
 * Carries the server's positions through the Markdown parser. Rare punctuation is put at each
 * position before parsing, and turned into elements afterwards.
 */
import type { Parent, PhrasingContent, Root, RootContent } from "mdast";
import type { Message } from "./transcript";

const [CITE, END_CITE, DOUBT, END_DOUBT] = "⸂⸃⸄⸅";
const SIGN = /(⸂[\d,]+⸃|⸄| ?⸅)/;

export function annotated({ text, markers, unsupported }: Message) {
  const characters = [...text.replace(/[⸂-⸅]/g, "\uFFFD")]; // The server counts code points.
  for (const { start, end, numbers } of markers) {
    characters.fill("", start, end)[start] = `${CITE}${numbers.join()}${END_CITE}`;
  }
  for (let [start = 0, end = 0] of unsupported) {
    // Inside a table row's outer bars, and with a space so that no address takes the sign in.
    if (characters[start] === "|") start += 1;
    if (characters[end - 1] === "|") end -= 1;
    characters[start] = `${DOUBT}${characters[start]}`;
    characters[end - 1] += ` ${END_DOUBT}`;
  }
  return characters.join("");
}

function element(hName: string, value: string): PhrasingContent {
  return { type: "emphasis", data: { hName }, children: [{ type: "text", value }] };
}

/** A plug-in that makes <cite> and <mark> elements of what `annotated` put in. */
export const remarkAnnotations = () => (root: Root) => {
  let doubted = false;
  const convert = (piece: string, inLink: boolean): PhrasingContent[] => {
    if (piece === DOUBT || piece.trim() === END_DOUBT) {
      doubted = piece === DOUBT;
      return [];
    }
    if (!piece.startsWith(CITE!)) {
      return piece ? [doubted ? element("mark", piece) : { type: "text", value: piece }] : [];
    }
    const numbers = piece.slice(1, -1);
    return [inLink ? { type: "text", value: `[${numbers}]` } : element("cite", numbers)];
  };
  const visit = (node: Parent) => {
    node.children = node.children.flatMap((child): RootContent[] => {
      if ("children" in child) visit(child);
      else if (child.type === "text") {
        return child.value.split(SIGN).flatMap((piece) => convert(piece, node.type === "link"));
      } else if ("value" in child) {
        // Indented code, or HTML that is shown as text.
        child.value = child.value.replace(/⸂([\d,]+)⸃/g, "[$1]").replace(/⸄| ⸅/g, "");
      }
      return [child];
    });
  };
  visit(root);
};
