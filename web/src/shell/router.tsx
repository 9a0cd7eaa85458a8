import { Button } from "@mantine/core";
import { Compass, TriangleAlert } from "lucide-react";
import { createBrowserRouter, Link, Navigate, useRouteError } from "react-router";
import { DocumentTitle } from "@/components/Page";
import { Empty, Loading } from "@/components/states";
import { messageOf } from "@/lib/notify";
import type { PageDefinition } from "./feature";
import { pages } from "./features";
import { Frame } from "./Frame";
import { LeaveWarning } from "./LeaveWarning";
import { useMenus } from "./Navigation";
import { SignedIn } from "./session";

const route = ({ path, load }: PageDefinition) => ({
  path,
  lazy: async () => ({ Component: (await load()).default }),
  ErrorBoundary: Crashed,
});

export const router = createBrowserRouter([
  {
    ErrorBoundary: Crashed,
    HydrateFallback: Loading,
    children: [
      ...pages.filter((page) => page.public).map(route),
      {
        element: (
          <SignedIn>
            <Frame />
            <LeaveWarning />
          </SignedIn>
        ),
        children: [
          { index: true, Component: Home },
          ...pages.filter((page) => !page.public).map(route),
          { path: "*", Component: NotFound },
        ],
      },
    ],
  },
]);

function Home() {
  const first = useMenus().find((menu) => menu.page);
  return <Navigate to={first?.path ?? "/account"} replace />;
}

function NotFound() {
  const home = (
    <Button component={Link} to="/" variant="default">
      Go to the start
    </Button>
  );
  return (
    <Empty icon={Compass} title="There is no such page" action={home}>
      <DocumentTitle title="Not found" />
      Check the address.
    </Empty>
  );
}

/** Also shown when an upgrade has replaced the files that this tab would load. */
function Crashed() {
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <Empty icon={TriangleAlert} title="This page could not be shown" action={reload}>
      {messageOf(useRouteError())}
    </Empty>
  );
}
