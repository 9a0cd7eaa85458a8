import { Cable } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/shell/feature";

export default {
  pages: [
    {
      path: "/integrations",
      load: () => import("./IntegrationsPage"),
      icon: Cable,
      inProject: true,
      editorsOnly: true,
      places: ["integration.list"],
    },
    {
      path: "/integrations/:ref",
      load: () => import("./IntegrationPage"),
      inProject: true,
      editorsOnly: true,
      places: ["integration.detail"],
    },
  ],
  agentTabs: [
    {
      id: "integrations",
      title: "Integrations",
      order: 15,
      editorsOnly: true,
      content: lazy(() => import("./AgentTab")),
    },
  ],
} satisfies Feature;
