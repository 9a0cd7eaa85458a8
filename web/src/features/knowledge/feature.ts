import { History, Library } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/shell/feature";

const Activity = lazy(() => import("./Activity"));

export default {
  pages: [
    {
      path: "/knowledge",
      load: () => import("./KnowledgePage"),
      icon: Library,
      inProject: true,
      places: ["knowledge.list"],
    },
    {
      path: "/history",
      load: () => import("./HistoryPage"),
      icon: History,
      inProject: true,
      places: ["knowledge.history"],
    },
  ],
  slots: { knowledgeNotices: [Activity], sourceNotices: [Activity] },
  sourceTabs: [
    { id: "history", title: "History", order: 30, content: lazy(() => import("./Ingestions")) },
  ],
} satisfies Feature;
