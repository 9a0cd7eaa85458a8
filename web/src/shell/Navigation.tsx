import { NavLink, Stack, Text } from "@mantine/core";
import { ExternalLink } from "lucide-react";
import { NavLink as RouterLink } from "react-router";
import { pages } from "./features";
import { useSession } from "./session";

/** The menus that the server gives this user, each with its page if it is one of the app's. */
export function useMenus() {
  const { me, project } = useSession();
  const canEdit = project && project.role !== "viewer";
  return me.menus
    .map((menu) => ({ ...menu, page: pages.find(({ path }) => path === menu.path) }))
    .filter(({ page, builtIn, id }) => page || !builtIn || id === "dagster")
    .filter(({ page }) => canEdit || !page?.editorsOnly);
}

export function Navigation({ onNavigate }: { onNavigate?: () => void }) {
  const groups = Map.groupBy(useMenus(), (menu) => menu.group);
  return [...groups].map(([group, menus], index) => (
    <Stack key={group} gap={0} mt={index === 0 ? 0 : "sm"}>
      {index > 0 && (
        <Text size="xs" c="dimmed" fw={550} px="sm" mb={2}>
          {group}
        </Text>
      )}
      {menus.map(({ id, title, path, page }) => {
        const Icon = page?.icon ?? ExternalLink;
        const shared = { label: title, leftSection: <Icon />, onClick: onNavigate };
        return page ? (
          <NavLink key={id} component={RouterLink} to={path} {...shared} />
        ) : (
          <NavLink key={id} href={path} target="_blank" rel="noreferrer" {...shared} />
        );
      })}
    </Stack>
  ));
}
