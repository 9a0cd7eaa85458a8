import { FlaskConical } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/shell/feature";

const SaveQuestion = lazy(() => import("./SaveQuestion"));

export default {
  pages: [
    {
      path: "/test-suites",
      load: () => import("./SuitesPage"),
      icon: FlaskConical,
      inProject: true,
      editorsOnly: true,
      places: ["test.suite.list"],
    },
    {
      path: "/test-suites/:ref",
      load: () => import("./SuitePage"),
      inProject: true,
      editorsOnly: true,
      places: ["test.suite.detail"],
    },
  ],
  slots: {
    approvalEvidence: [lazy(() => import("./LatestRun"))],
    messageActions: [SaveQuestion],
    reviewedMessageActions: [SaveQuestion],
  },
} satisfies Feature;
