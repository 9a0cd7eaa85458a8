import type { Feature } from "@/shell/feature";

export default {
  pages: [{ path: "/api-docs", load: () => import("./ApiDocsPage") }],
} satisfies Feature;
