import { ShieldCheck } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/admin/roles",
      load: () => import("./RolesPage"),
      icon: ShieldCheck,
      places: ["role.list"],
    },
  ],
} satisfies Feature;
