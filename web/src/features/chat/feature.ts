import { MessageSquare } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    { path: "/ai/chat", load: () => import("./ChatPage"), icon: MessageSquare, places: ["chat"] },
    { path: "/ai/confirm", load: () => import("./ConfirmPage") },
  ],
  slots: {
    topBar: [lazy(() => import("./DrawerButton"))],
    aside: [lazy(() => import("./Drawer"))],
    messageActions: [lazy(() => import("./Feedback"))],
  },
} satisfies Feature;
