import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/projects",
      load: () => import("./ProjectsPage"),
      places: ["project.list", "account.list"],
    },
  ],
} satisfies Feature;
