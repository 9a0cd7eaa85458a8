import { Button, Menu } from "@mantine/core";
import { Check, ChevronsUpDown, FolderKanban, Lock, Settings2 } from "lucide-react";
import { Link, useLocation } from "react-router";
import { DocumentTitle } from "@/components/Page";
import { Empty } from "@/components/states";
import { withQuery } from "./places";
import { useMenus } from "./Navigation";
import { useSession } from "./session";

export function ProjectSwitcher() {
  const { me, project } = useSession();
  const { pathname } = useLocation();
  // An open object belongs to the old project, so go to its list.
  const section = useMenus().find((menu) => pathname.startsWith(`${menu.path}/`))?.path ?? pathname;
  return (
    <Menu position="bottom-start" width={260}>
      <Menu.Target>
        <Button
          variant="subtle"
          color="gray"
          px="xs"
          maw="100%"
          aria-label={project && `Project: ${project.name}`}
          rightSection={<ChevronsUpDown size={14} />}
        >
          {project?.name ?? "No project"}
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah="70dvh" style={{ overflowY: "auto" }}>
        {me.projects.map(({ id, name }) => (
          <Menu.Item
            key={id}
            component={Link}
            to={withQuery(section, { project: id })}
            leftSection={<FolderKanban />}
            rightSection={id === project?.id && <Check />}
          >
            {name}
          </Menu.Item>
        ))}
        {project && <Menu.Divider />}
        <Menu.Item component={Link} to="/projects" leftSection={<Settings2 />}>
          All projects
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

const toProjects = (
  <Button component={Link} to="/projects" variant="default">
    All projects
  </Button>
);

export function RefusedProject() {
  return (
    <Empty icon={Lock} title="You cannot open this project" action={toProjects}>
      <DocumentTitle title="No access" />
      You are not a member of the project in this link, or it does not exist. Ask its owner to add
      you.
    </Empty>
  );
}

export function NoProject() {
  return (
    <Empty icon={FolderKanban} title="You are in no project yet" action={toProjects}>
      Ask a project's owner to add you.
    </Empty>
  );
}
