import { lazy } from "react";
import type { Feature } from "@/shell/feature";

export default {
  slots: {
    knowledgeActions: [lazy(() => import("./AddPage"))],
    knowledgeNotices: [lazy(() => import("./Problems"))],
    sourceActions: [lazy(() => import("./FetchAgain"))],
    sourceNotices: [lazy(() => import("./Problem"))],
  },
  sourceTabs: [
    {
      id: "page",
      title: "Web page",
      order: 5,
      content: lazy(() => import("./PageSettings")),
      when: (source) => source.type === "url",
    },
  ],
} satisfies Feature;
