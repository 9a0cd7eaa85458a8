import { Bot } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/agents",
      load: () => import("./AgentsPage"),
      icon: Bot,
      inProject: true,
      places: ["agent.list"],
    },
    {
      path: "/agents/:ref",
      load: () => import("./AgentPage"),
      inProject: true,
      places: ["agent.detail"],
    },
  ],
  slots: { aside: [lazy(() => import("./assistantEdits"))] },
  agentTabs: [
    { id: "chat", title: "Chat", order: 0, content: lazy(() => import("./ChatTab")) },
    {
      id: "edit",
      title: "Edit",
      order: 10,
      editorsOnly: true,
      content: lazy(() => import("./EditTab")),
    },
    {
      id: "revisions",
      title: "Revisions",
      order: 20,
      editorsOnly: true,
      content: lazy(() => import("./RevisionsTab")),
    },
    {
      id: "conversations",
      title: "Conversations",
      order: 30,
      editorsOnly: true,
      content: lazy(() => import("./ConversationsTab")),
    },
    { id: "connect", title: "Connect", order: 100, content: lazy(() => import("./ConnectTab")) },
  ],
} satisfies Feature;
