import { Anchor } from "@mantine/core";
import { memo } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import classes from "./Markdown.module.css";

// Raw HTML is shown as text, which is the library's default.
const SAFE: Components = {
  // Loading an image is a request to an address that a document or a model chose.
  img: ({ alt }) => <em>[Image{alt && `: ${alt}`}]</em>,
  a: ({ href, children }) =>
    /^(https?:|mailto:)/i.test(href ?? "") ? (
      <Anchor href={href} title={href} target="_blank" rel="noreferrer" underline="always" inherit>
        {children}
      </Anchor>
    ) : (
      children
    ),
  table: ({ children }) => (
    <div className={classes.scrolls} tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

interface Props {
  text: string;
  plugins?: Options["remarkPlugins"];
  components?: Components;
}

/** Markdown from a model or a document, which can neither add markup nor load anything. */
export const Markdown = memo(function Markdown({ text, plugins, components }: Props) {
  return (
    <div className={classes.prose} dir="auto">
      <ReactMarkdown
        remarkPlugins={[[remarkGfm, { singleTilde: false }], ...(plugins ?? [])]}
        components={{ ...components, ...SAFE }}
      >
        {text}
      </ReactMarkdown>
    </div>
  );
});
