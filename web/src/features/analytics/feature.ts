import { ChartColumn } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/analytics",
      load: () => import("./AnalyticsPage"),
      icon: ChartColumn,
      inProject: true,
      editorsOnly: true,
      places: ["analytics"],
    },
  ],
} satisfies Feature;
