import { BadgeCheck } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/approvals",
      load: () => import("./ApprovalsPage"),
      icon: BadgeCheck,
      inProject: true,
      editorsOnly: true,
      places: ["approval.list"],
    },
    {
      path: "/approvals/:ref",
      load: () => import("./ApprovalPage"),
      inProject: true,
      editorsOnly: true,
      places: ["approval.detail"],
    },
  ],
} satisfies Feature;
