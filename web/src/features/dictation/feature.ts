import { lazy } from "react";
import type { Feature } from "@/shell/feature";

export default {
  slots: { composer: [lazy(() => import("./Microphone"))] },
} satisfies Feature;
