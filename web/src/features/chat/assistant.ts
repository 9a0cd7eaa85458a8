import { useMatch } from "react-router";
import { Chat } from "@/chat/Chat";
import { Store } from "@/lib/Store";
import { useSession } from "@/shell/session";

export const CHAT_PATH = "/ai/chat";
const REMEMBERED = "assistant";

/** The page and the drawer show this one chat, so an answer goes on while its view changes. */
export const assistant = new Chat();

const remembered = JSON.parse(sessionStorage.getItem(REMEMBERED) ?? "{}");
export const drawer = new Store({
  open: remembered.open === true,
  /** The conversation that it had when it was last shown. */
  own: (remembered.own ?? null) as string | null,
});
assistant.open(remembered.conversationId ?? null);

// For a reload of this tab. Signing out clears it.
const remember = () => {
  const { conversationId } = assistant.state;
  sessionStorage.setItem(REMEMBERED, JSON.stringify({ ...drawer.state, conversationId }));
};
drawer.subscribe(remember);
assistant.subscribe(remember);

export function useDrawerOffered() {
  const onChatPage = useMatch(CHAT_PATH) !== null;
  return useSession().can("ai:chat:use") && !onChatPage;
}

/** An effect: the drawer goes back to its own conversation, unless that would stop an answer. */
export function resumeInDrawer() {
  const { own } = drawer.state;
  if (own && !assistant.state.busy) assistant.open(own);
  drawer.set({ own: null });
  return () => drawer.set({ own: assistant.state.conversationId });
}

export function moveIntoDrawer(open = true) {
  drawer.set({ open, own: null });
}

/** Keeps the conversation beside a cited page, unless the drawer would cover that page. */
export function makeRoomForCitation() {
  moveIntoDrawer(matchMedia("(width >= 62em)").matches);
}
