import { lazy } from "react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [{ path: "/trash", load: () => import("./TrashPage"), inProject: true }],
  slots: { knowledgeActions: [lazy(() => import("./TrashLink"))] },
} satisfies Feature;
