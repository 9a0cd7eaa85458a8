import { FolderKanban } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/projects",
      load: () => import("./ProjectsPage"),
      icon: FolderKanban,
      places: ["project.list", "account.list"],
    },
  ],
} satisfies Feature;
