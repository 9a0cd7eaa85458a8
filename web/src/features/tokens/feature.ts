import type { Feature } from "@/shell/feature";

export default {
  pages: [{ path: "/account/tokens", load: () => import("./TokensPage"), places: ["token.list"] }],
} satisfies Feature;
