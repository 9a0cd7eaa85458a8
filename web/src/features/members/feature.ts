import { UsersRound } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/members",
      load: () => import("./MembersPage"),
      icon: UsersRound,
      inProject: true,
      places: ["project.detail"],
    },
  ],
} satisfies Feature;
