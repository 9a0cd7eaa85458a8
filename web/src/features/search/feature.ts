import { Search } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/search",
      load: () => import("./SearchPage"),
      icon: Search,
      inProject: true,
      places: ["knowledge.search"],
    },
  ],
} satisfies Feature;
