import { Network } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/admin/departments",
      load: () => import("./DepartmentsPage"),
      icon: Network,
      places: ["dept.list"],
    },
  ],
} satisfies Feature;
