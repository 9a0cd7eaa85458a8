import { io, type Socket } from "socket.io-client";
import { refresh, type Schemas } from "@/api/client";
import { Store } from "@/lib/Store";
import { localMessage, settled, withHistory, withStep, withText, type Message } from "./transcript";

type Sent = Schemas["ClientEvents"];
type Received = Schemas["ServerEvents"];
export type ServerEvent = {
  [Type in keyof Received]: { type: Type; payload: Received[Type] };
}[keyof Received];
type Location = Omit<Sent["context.restore"], "conversationId">;
export type Attachment = Schemas["Attachment"];

const NO_CONVERSATION = {
  conversationId: null as string | null,
  messages: [] as Message[],
  hasMore: false,
  loading: false,
  busy: false,
  confirmation: null as Received["confirmation.request"] | null,
};
const INITIAL = {
  ...NO_CONVERSATION,
  connection: "connecting" as "connecting" | "open" | "lost",
  draft: "",
  attachments: [] as Attachment[],
  /** By conversation. They end with the connection. */
  approvals: {} as Record<string, Received["approvals.standing"]>,
};

/** One socket and the conversation open on it. `ChatView` shows it. */
export class Chat extends Store<typeof INITIAL> {
  private socket: Socket;
  private location?: Location;
  private watchers = new Set<(event: ServerEvent) => void>();
  /** What was typed, until the server accepts it. */
  private unaccepted?: Pick<typeof INITIAL, "draft" | "attachments">;

  /** `extra` goes with the handshake and with every message. */
  constructor(private extra: Partial<Sent["user.message"]> = {}) {
    super(INITIAL);
    this.socket = io("/api/socket/io/chat", {
      path: "/api/socket/io",
      transports: ["websocket", "polling"],
      tryAllTransports: true,
      autoConnect: false,
      forceNew: true,
      auth: (answer) =>
        answer({ ...extra, conversationId: this.state.conversationId ?? undefined }),
    });
    this.socket.on("connect", () => {
      this.set({ connection: "open" });
      const { conversationId } = this.state;
      if (this.location) this.emit("context.restore", { ...this.location, conversationId });
    });
    this.socket.on("disconnect", () => this.endTurn({ connection: "lost", approvals: {} }));
    this.socket.on("connect_error", (error) => {
      this.set({ connection: "lost" });
      if (!this.socket.active) this.say("error", error.message);
    });
    this.socket.on("message", (event: ServerEvent) => {
      this.receive(event);
      for (const listener of this.watchers) listener(event);
    });
  }

  /** Returns the function that disconnects: `useEffect(() => chat.connect(), [chat])`. */
  connect() {
    this.socket.connect();
    return () => void this.socket.disconnect();
  }

  listen(listener: (event: ServerEvent) => void) {
    this.watchers.add(listener);
    return () => void this.watchers.delete(listener);
  }

  emit<Name extends keyof Sent>(name: Name, payload: Sent[Name]) {
    this.socket.emit<string>(name, payload);
  }

  /** Says where the user is, unless the server `knows`, and again after each reconnect. */
  moveTo(location: Location, knows = false) {
    this.location = location;
    const { place, ...target } = location;
    if (this.socket.connected && !knows) this.socket.emit(`navigate.${place}`, target);
  }

  /** Shows a conversation, or with `null` an empty one. */
  open(conversationId: string | null) {
    const { busy } = this.state;
    if (conversationId && conversationId === this.state.conversationId) return;
    // A new connection ends the turn, and none of its late events can land in this conversation.
    if (busy) this.socket.disconnect();
    this.set({ ...NO_CONVERSATION, conversationId, loading: conversationId !== null });
    if (busy) this.socket.connect();
    else if (conversationId && this.socket.connected) this.emit("seek.history", { conversationId });
  }

  loadOlder() {
    const { conversationId, messages, hasMore, loading } = this.state;
    if (!hasMore || loading) return;
    this.set({ loading: true });
    this.emit("seek.history", { conversationId, before: messages[0]?.number });
  }

  send() {
    const { draft, attachments, conversationId, messages, busy } = this.state;
    const text = draft.trim();
    if (busy || !this.socket.connected || (!text && attachments.length === 0)) return;
    this.unaccepted = { draft, attachments };
    const shown = localMessage("user", { text, attachments: attachments.map(({ name }) => name) });
    this.set({ draft: "", attachments: [], busy: true, messages: [...messages, shown] });
    const newConversation = conversationId === null;
    this.emit("user.message", {
      ...this.extra,
      text,
      attachments,
      conversationId,
      newConversation,
    });
  }

  stop() {
    this.emit("cancel.message", {});
  }

  answer(id: string, approved: boolean, scope: Schemas["ApprovalScope"]) {
    this.set({ confirmation: null });
    this.emit("confirmation.response", { id, approved, scope });
  }

  changeMessage(id: string, changes: Partial<Message>) {
    const messages = this.state.messages.map((old) =>
      old.id === id ? { ...old, ...changes } : old,
    );
    this.set({ messages });
  }

  private receive({ type, payload }: ServerEvent) {
    const { messages, conversationId, confirmation } = this.state;
    switch (type) {
      case "history": {
        // A new connection is sent the latest conversation, wanted or not.
        if (payload.conversationId !== conversationId || !conversationId) return;
        const { hasMore } = payload;
        return this.set({
          messages: withHistory(messages, payload.messages),
          hasMore,
          loading: false,
        });
      }
      case "loading.start":
        this.unaccepted = undefined;
        return this.set({
          conversationId: payload.conversationId,
          messages: [...messages.filter((message) => !isUnsent(message)), payload.message],
        });
      case "response.stream.text":
        return this.set({ messages: withText(messages, payload) });
      case "response.function.call":
        return this.set({ messages: withStep(messages, payload) });
      case "confirmation.request":
        return this.set({ confirmation: payload });
      case "confirmation.cancel":
        if (payload.reason === "expired") this.say("notice", "Nobody confirmed in time.");
        if (payload.reason === "changed")
          this.say("notice", "It changed meanwhile. Check it again.");
        return confirmation?.id === payload.id && this.set({ confirmation: null });
      case "approvals.standing":
        return this.set({
          approvals: { ...this.state.approvals, [payload.conversationId]: payload },
        });
      case "response.text":
        return this.say("notice", payload.text);
      case "error":
        if (this.state.loading && payload.status === 404) this.set(NO_CONVERSATION);
        this.set({ loading: false });
        return this.say("error", payload.message);
      case "loading.end":
        if (payload.outcome === "canceled") this.say("notice", "Stopped.");
        return this.endTurn();
      case "session.expired":
        return void refresh();
    }
  }

  private say(role: "notice" | "error", text: string) {
    this.set({ messages: [...this.state.messages, localMessage(role, { text })] });
  }

  /** A message that the server never accepted goes back into the composer. */
  private endTurn(changes: Partial<typeof INITIAL> = {}) {
    const messages = settled(this.state.messages).filter((message) => !isUnsent(message));
    const typed = this.state.draft ? undefined : this.unaccepted;
    this.unaccepted = undefined;
    this.set({ busy: false, confirmation: null, messages, ...typed, ...changes });
  }
}

function isUnsent(message: Message) {
  return message.role === "user" && message.unsaved;
}
