import { Suspense, type ComponentType } from "react";
import type { SlotProps } from "./feature";
import { features } from "./features";

/** Renders what every feature adds at `name`. */
export function Slot<Name extends keyof SlotProps>(props: { name: Name } & SlotProps[Name]) {
  const additions = features.flatMap(
    (feature) => (feature.slots?.[props.name] ?? []) as ComponentType<object>[],
  );
  return additions.map((Addition, index) => (
    <Suspense key={index}>
      <Addition {...props} />
    </Suspense>
  ));
}
