/** How the server's events change the list of messages. */
import type { Schemas } from "@/api/client";

type Stored = Schemas["MessageView"];

export interface Message extends Pick<
  Stored,
  "id" | "text" | "citations" | "markers" | "nearest" | "unsupported" | "steps" | "attachments"
> {
  role: Stored["role"] | "notice" | "error";
  number?: number;
  feedback?: Stored["feedback"];
  /** Not stored by the server, or not yet. */
  unsaved?: boolean;
}

let made = 0;

export function localMessage(role: Message["role"], fields: Partial<Message>): Message {
  const id = `local-${++made}`;
  return {
    id,
    role,
    text: "",
    citations: [],
    markers: [],
    nearest: [],
    unsupported: [],
    steps: [],
    attachments: [],
    unsaved: true,
    ...fields,
  };
}

/** Steps belong to the answer that follows them, so they wait in one that has no text yet. */
function withOpenAnswer(messages: Message[], change: (answer: Message) => Message) {
  const last = messages.at(-1);
  return last?.role === "assistant" && last.unsaved && !last.text
    ? messages.with(-1, change(last))
    : [...messages, change(localMessage("assistant", {}))];
}

export function withStep(messages: Message[], step: Schemas["ToolStep"]) {
  const isIt = (other: Schemas["ToolStep"]) => other.id === step.id && other.status === "running";
  const at = messages.findLastIndex((message) => message.steps.some(isIt));
  const owner = messages[at];
  if (!owner) {
    return withOpenAnswer(messages, (answer) => ({ ...answer, steps: [...answer.steps, step] }));
  }
  return messages.with(at, { ...owner, steps: owner.steps.map((old) => (isIt(old) ? step : old)) });
}

export function withText(messages: Message[], piece: Schemas["StreamText"]) {
  const extend = (answer: Message): Message => ({
    ...answer,
    id: piece.streamId,
    text: piece.final ? piece.text : answer.text + piece.text,
    citations: piece.citations,
    markers: piece.markers,
    nearest: piece.nearest,
    unsupported: piece.unsupported,
    unsaved: !piece.final,
  });
  const at = messages.findLastIndex((message) => message.id === piece.streamId);
  const answer = messages[at];
  return answer ? messages.with(at, extend(answer)) : withOpenAnswer(messages, extend);
}

/** An older page goes in front. Any other replaces what is shown. */
export function withHistory(messages: Message[], page: Stored[]) {
  const [newest, oldestShown] = [page.at(-1)?.number, messages[0]?.number];
  const older = newest !== undefined && oldestShown !== undefined && newest < oldestShown;
  return older ? [...page, ...messages] : page;
}

/** When a turn ends, no step can still be running. */
export function settled(messages: Message[]) {
  const stop = (step: Schemas["ToolStep"]) =>
    step.status === "running" ? { ...step, status: "canceled" as const } : step;
  return messages.map((message) =>
    message.steps.some((step) => step.status === "running")
      ? { ...message, steps: message.steps.map(stop) }
      : message,
  );
}
