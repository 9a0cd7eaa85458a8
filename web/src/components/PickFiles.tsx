import { useState, type ReactNode } from "react";

interface Props {
  onPick: (files: File[]) => void;
  kind?: "file" | "files" | "folder";
  children: (open: () => void) => ReactNode;
}

/** Opens the browser's file chooser. The same file can be chosen twice running. */
export function PickFiles({ onPick, kind = "files", children }: Props) {
  const [input, setInput] = useState<HTMLInputElement | null>(null);
  return (
    <>
      {children(() => input?.click())}
      <input
        ref={setInput}
        type="file"
        hidden
        multiple={kind !== "file"}
        {...(kind === "folder" && { webkitdirectory: "" })}
        onChange={({ currentTarget }) => {
          onPick([...(currentTarget.files ?? [])]);
          currentTarget.value = "";
        }}
      />
    </>
  );
}
