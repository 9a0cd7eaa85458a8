import { CircleStop, Mic } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { api, dataOf, useApi } from "@/api/client";
import { IconButton } from "@/components/IconButton";
import { notifyDone, notifyFailed } from "@/lib/notify";
import type { SlotProps } from "@/shell/feature";
import { useSession } from "@/shell/session";
import { record, type Recording } from "./recording";

const PROMPT_CHARACTERS = 1000;

export default function Microphone({ chat }: SlotProps["composer"]) {
  const { data } = useApi("get", "/assistant/dictation", {}, { staleTime: "static" });
  const { project } = useSession();
  const [recording, setRecording] = useState<Recording>();
  const [busy, setBusy] = useState(false);
  const shown = useRef(true);
  useEffect(() => {
    shown.current = true;
    return () => void (shown.current = false);
  }, []);
  // Leaving the page must not leave the microphone on.
  useEffect(() => () => recording?.stop(), [recording]);

  async function dictate() {
    setBusy(true);
    const started = await record();
    if (!shown.current) return started.stop();
    setRecording(started);
    const audio = await started.audio;
    setRecording(undefined);
    if (!shown.current) return;
    const text = await transcribe(audio, chat.state.draft, project?.id);
    if (text) chat.set({ draft: chat.state.draft.replace(/\S$/, "$& ") + text });
    else notifyDone("Nothing was heard.");
  }

  if (!data?.available) return null;
  return (
    <IconButton
      icon={recording ? CircleStop : Mic}
      label={recording ? "Finish dictating" : "Dictate"}
      {...(recording && { color: "red", variant: "filled" })}
      loading={busy && !recording}
      onClick={
        recording?.stop ??
        (() =>
          dictate()
            .catch(notifyFailed)
            .finally(() => setBusy(false)))
      }
    />
  );
}

async function transcribe(audio: Blob, textSoFar: string, projectId?: string) {
  const form = new FormData();
  form.set("file", audio);
  form.set("text", textSoFar.slice(-PROMPT_CHARACTERS));
  if (projectId) form.set("projectId", projectId);
  const upload = { body: { file: "", text: "" }, bodySerializer: () => form };
  return (await dataOf(api.POST("/assistant/transcribe", upload))).text;
}
