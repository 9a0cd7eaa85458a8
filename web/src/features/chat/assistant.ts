import { useMatch } from "react-router";
import { Chat } from "@/chat/Chat";
import { Store } from "@/lib/Store";
import { useSession } from "@/shell/session";

export const CHAT_PATH = "/ai/chat";
const REMEMBERED = "assistant";

/** The page and the drawer show this one chat, so an answer goes on while its view changes. */
export const assistant = new Chat();

const remembered = JSON.parse(sessionStorage.getItem(REMEMBERED) ?? "{}");
export const drawer = new Store({ open: remembered.open === true });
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

/** Keeps the conversation beside a cited page, unless the drawer would cover that page. */
export function makeRoomForCitation() {
  drawer.set({ open: matchMedia("(width >= 62em)").matches });
}
