import { lazy } from "react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/knowledge/:ref",
      load: () => import("./SourcePage"),
      inProject: true,
      places: ["knowledge.detail"],
    },
  ],
  sourceTabs: [
    { id: "content", title: "Content", order: 0, content: lazy(() => import("./Content")) },
    { id: "settings", title: "Settings", order: 10, content: lazy(() => import("./Settings")) },
    { id: "access", title: "Access", order: 20, content: lazy(() => import("./Access")) },
  ],
} satisfies Feature;
