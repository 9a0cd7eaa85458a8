import { Box, Burger, Drawer, Group } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ModalsProvider } from "@mantine/modals";
import { Lock } from "lucide-react";
import { useEffect } from "react";
import {
  matchPath,
  Outlet,
  ScrollRestoration,
  useLocation,
  useNavigate,
  useNavigation,
} from "react-router";
import { DocumentTitle } from "@/components/Page";
import { Empty } from "@/components/states";
import { Brand } from "./Brand";
import { pages } from "./features";
import classes from "./frame.module.css";
import { Navigation } from "./Navigation";
import { withProject } from "./places";
import { NoProject, ProjectSwitcher, RefusedProject } from "./ProjectSwitcher";
import { useSession } from "./session";
import { Slot } from "./Slot";
import { ThemeSwitch, UserMenu } from "./UserMenu";

export function Frame() {
  const [menuOpen, menu] = useDisclosure();
  const opening = useNavigation().state === "loading";
  // The assistant would work in another project than the link meant.
  const { isRefused } = useSession();
  useProjectInAddress(opening);

  return (
    <ModalsProvider>
      <ScrollRestoration />
      <a className="skip-link" href="#main">
        Skip to the page
      </a>
      <div className={classes.frame}>
        <Box component="nav" aria-label="Main" className={classes.sidebar} visibleFrom="md">
          <Brand />
          <Navigation />
        </Box>
        <Drawer
          opened={menuOpen}
          onClose={menu.close}
          size={260}
          title={<Brand />}
          closeButtonProps={{ "aria-label": "Close" }}
        >
          <nav aria-label="Main">
            <Navigation onNavigate={menu.close} />
          </nav>
        </Drawer>
        <div className={classes.column}>
          <Group component="header" className={classes.topBar} gap={6} wrap="nowrap">
            <Burger size="sm" hiddenFrom="md" aria-label="Navigation" onClick={menu.open} />
            <Box flex={1} miw={0}>
              <ProjectSwitcher />
            </Box>
            {!isRefused && <Slot name="topBar" />}
            <ThemeSwitch />
            <UserMenu />
          </Group>
          <main id="main" tabIndex={-1} className={classes.main} aria-busy={opening}>
            {isRefused ? <RefusedProject /> : <OpenPage />}
          </main>
        </div>
        {!isRefused && <Slot name="aside" />}
      </div>
    </ModalsProvider>
  );
}

/** So that a copied address, or a bookmark, opens this project too. */
function useProjectInAddress(opening: boolean) {
  const projectId = useSession().project?.id;
  const { key, state } = useLocation();
  const navigate = useNavigate();
  useEffect(() => {
    const address = location.pathname + location.search + location.hash;
    const whole = withProject(address, projectId);
    if (opening || whole === address) return;
    void navigate(whole, { replace: true, state, preventScrollReset: true });
  }, [key, state, opening, projectId, navigate]);
}

function OpenPage() {
  const { project } = useSession();
  const { pathname } = useLocation();
  const page = pages.find(({ path }) => matchPath(path, pathname));
  if (!page?.inProject) return <Outlet />;
  if (!project) {
    return (
      <>
        <DocumentTitle title="No project" />
        <NoProject />
      </>
    );
  }
  if (page.editorsOnly && project.role === "viewer") {
    return (
      <Empty icon={Lock} title="This page is for the project's editors">
        <DocumentTitle title="For editors" />
        An owner of {project.name} can change your role.
      </Empty>
    );
  }
  return <Outlet key={project.id} />;
}
