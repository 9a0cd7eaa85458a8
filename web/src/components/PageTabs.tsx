import { Tabs } from "@mantine/core";
import { Suspense, useEffect, type ComponentType } from "react";
import { Store } from "@/lib/Store";
import { useUrlState } from "@/lib/useUrlState";
import { Loading } from "./states";

interface Props<Given> {
  tabs: { id: string; title: string; content: ComponentType<Given> }[];
  /** The props of each tab's content. */
  given: Given;
  /** Open while the address names none. By default, the first. */
  initial?: string;
  /** Parameters of the address that belong to one tab, besides its paging. */
  forget?: Record<string, null>;
}

/** The tab that the open page shows while its address names none. */
export const pageTabs = new Store({ initial: "" });

/** Tabs whose choice is kept in the address, as `?tab=`. */
export function PageTabs<Given extends object>({ tabs, given, initial, forget }: Props<Given>) {
  const [params, change] = useUrlState();
  const open = tabs.find(({ id }) => id === (params.get("tab") ?? initial)) ?? tabs[0]!;
  const first = initial ?? tabs[0]!.id;
  useEffect(() => pageTabs.set({ initial: first }), [first]);
  const choose = (tab: string | null) => change({ tab, offset: null, ...forget });
  return (
    <Tabs value={open.id} onChange={choose} keepMounted={false}>
      <Tabs.List mb="sm">
        {tabs.map(({ id, title }) => (
          <Tabs.Tab key={id} value={id} px="sm">
            {title}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel value={open.id}>
        <Suspense fallback={<Loading />}>
          <open.content {...given} />
        </Suspense>
      </Tabs.Panel>
    </Tabs>
  );
}
