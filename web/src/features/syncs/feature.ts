import { lazy } from "react";
import type { Feature } from "@/shell/feature";

const Hidden = lazy(() => import("./Hidden"));

export default {
  pages: [{ path: "/syncs", load: () => import("./SyncsPage"), inProject: true }],
  slots: {
    knowledgeActions: [lazy(() => import("./SyncsLink"))],
    knowledgeNotices: [Hidden],
    sourceNotices: [Hidden],
  },
} satisfies Feature;
