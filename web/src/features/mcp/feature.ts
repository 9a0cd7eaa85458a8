import { Blocks } from "lucide-react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    { path: "/ai/mcp-client", load: () => import("./McpPage"), icon: Blocks, places: ["mcp.list"] },
  ],
} satisfies Feature;
