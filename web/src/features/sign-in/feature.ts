import type { Feature } from "@/shell/feature";

export default {
  pages: [
    { path: "/sign-in", load: () => import("./SignInPage"), public: true },
    { path: "/setup", load: () => import("./SetupPage"), public: true },
    { path: "/join", load: () => import("./JoinPage"), public: true },
  ],
} satisfies Feature;
