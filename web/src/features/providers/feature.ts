import { Plug } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/ai/provider",
      load: () => import("./ProvidersPage"),
      icon: Plug,
      places: ["provider.list"],
    },
    { path: "/welcome", load: () => import("./WelcomePage") },
  ],
} satisfies Feature;
