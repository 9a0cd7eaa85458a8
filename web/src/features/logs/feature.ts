import { LogIn, ScrollText, Wrench } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/admin/login-log",
      load: () => import("./LoginLogPage"),
      icon: LogIn,
      places: ["log.login"],
    },
    {
      path: "/admin/operation-log",
      load: () => import("./OperationLogPage"),
      icon: ScrollText,
      places: ["log.operation"],
    },
    {
      path: "/ai/tool-log",
      load: () => import("./ToolLogPage"),
      icon: Wrench,
      places: ["log.tool"],
    },
  ],
} satisfies Feature;
