import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Schemas } from "@/api/client";
import type { Chat } from "@/chat/Chat";
import type { Message } from "@/chat/transcript";

/** The assistant's name for a page: `<place>` in `navigate.<place>` and `render.<place>`. */
export type Place = PlaceOf<keyof Schemas["ClientEvents"]>;
type PlaceOf<Event> = Event extends `navigate.${infer Name}` ? Name : never;

export interface PageDefinition {
  /** May hold one parameter, `:ref`, which the assistant's events carry. */
  path: string;
  load: () => Promise<{ default: ComponentType }>;
  /** Shown beside the menu with this path. */
  icon?: LucideIcon;
  /** The server's places at this path. The first is reported when the user opens the page. */
  places?: Place[];
  /** The page calls `useProject`, so it is shown only to members of some project. */
  inProject?: boolean;
  /** With `inProject`: the project's viewers get neither the page nor its menu. */
  editorsOnly?: boolean;
  /** Shown without the shell, to people who are not signed in. */
  public?: boolean;
}

/** Where one feature can add to another's pages, and the props that additions get there. */
export interface SlotProps {
  topBar: object;
  /** Beside the page, on every page. */
  aside: object;
  knowledgeActions: object;
  knowledgeNotices: object;
  sourceActions: { source: Schemas["SourceView"] };
  sourceNotices: { source: Schemas["SourceView"] };
  composer: { chat: Chat };
  messageActions: { chat: Chat; message: Message };
  /** Under an answer in someone's conversation with an agent. */
  reviewedMessageActions: { agent: Schemas["AgentView"]; messages: Message[]; message: Message };
  /** Above the diff of a publication request. */
  approvalEvidence: { approval: Schemas["ApprovalView"] };
}

export interface SourceTab {
  /** The value of `?tab=`. */
  id: string;
  title: string;
  order: number;
  content: ComponentType<{ source: Schemas["SourceView"] }>;
  when?: (source: Schemas["SourceView"]) => boolean;
}

export interface AgentTab {
  /** The value of `?tab=`. */
  id: string;
  title: string;
  order: number;
  content: ComponentType<{ agent: Schemas["AgentView"] }>;
  editorsOnly?: boolean;
}

/** What `features/<name>/feature.ts` exports. Wrap its components in React's `lazy`. */
export interface Feature {
  pages?: PageDefinition[];
  slots?: { [Name in keyof SlotProps]?: ComponentType<SlotProps[Name]>[] };
  sourceTabs?: SourceTab[];
  agentTabs?: AgentTab[];
}
