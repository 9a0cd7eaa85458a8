import { UserRoundCog } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/admin/users",
      load: () => import("./UsersPage"),
      icon: UserRoundCog,
      places: ["user.list"],
    },
  ],
} satisfies Feature;
