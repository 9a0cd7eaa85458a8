import type { Feature } from "./feature";

export const features = Object.values(
  import.meta.glob<Feature>("../features/*/feature.ts", { eager: true, import: "default" }),
);

export const pages = features.flatMap((feature) => feature.pages ?? []);
