import { lazy } from "react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [{ path: "/syncs", load: () => import("./SyncsPage"), inProject: true }],
  slots: { knowledgeActions: [lazy(() => import("./SyncsLink"))] },
} satisfies Feature;
