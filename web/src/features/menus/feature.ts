import { PanelLeft } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/admin/menus",
      load: () => import("./MenusPage"),
      icon: PanelLeft,
      places: ["menu.list"],
    },
  ],
} satisfies Feature;
