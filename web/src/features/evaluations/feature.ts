import { ClipboardCheck } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/evaluations",
      load: () => import("./EvaluationsPage"),
      icon: ClipboardCheck,
      inProject: true,
      editorsOnly: true,
      places: ["evaluation.list"],
    },
    {
      path: "/evaluations/:ref",
      load: () => import("./EvaluationPage"),
      inProject: true,
      editorsOnly: true,
      places: ["evaluation.detail"],
    },
  ],
} satisfies Feature;
