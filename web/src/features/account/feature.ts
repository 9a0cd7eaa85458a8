import type { Feature } from "@/shell/feature";

export default {
  pages: [{ path: "/account", load: () => import("./AccountPage") }],
} satisfies Feature;
