import {
  ActionIcon,
  Avatar,
  Menu,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { BookOpen, KeyRound, LogOut, Moon, Sun, UserRound } from "lucide-react";
import { Link } from "react-router";
import { IconButton } from "@/components/IconButton";
import { notifyFailed } from "@/lib/notify";
import { signOut, useSession } from "./session";

const LINKS = [
  { to: "/account", label: "Your account", icon: <UserRound /> },
  { to: "/account/tokens", label: "API tokens", icon: <KeyRound /> },
  { to: "/api-docs", label: "API reference", icon: <BookOpen /> },
];

export function UserMenu() {
  const { displayName, username } = useSession().me.user;
  return (
    <Menu width={220}>
      <Menu.Target>
        <ActionIcon radius="xl" aria-label={`Account: ${displayName}`}>
          <Avatar size={30} color="brand">
            <UserRound />
          </Avatar>
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Signed in as {username}</Menu.Label>
        {LINKS.map(({ to, label, icon }) => (
          <Menu.Item key={to} component={Link} to={to} leftSection={icon}>
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<LogOut />} onClick={() => signOut().catch(notifyFailed)}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

export function ThemeSwitch() {
  const { setColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === "dark";
  const other = dark ? "light" : "dark";
  return (
    <IconButton
      icon={dark ? Sun : Moon}
      label={`Use the ${other} theme`}
      onClick={() => setColorScheme(other)}
    />
  );
}
