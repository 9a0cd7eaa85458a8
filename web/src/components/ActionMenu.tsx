import { ActionIcon, Menu } from "@mantine/core";
import { Ellipsis, Pencil, Power, type LucideIcon } from "lucide-react";
import { act } from "@/api/actions";

export interface Action {
  label: string;
  icon: LucideIcon;
  run: () => unknown;
  danger?: boolean;
}

/** `false` stands for an action that does not apply: `[mayEdit && { … }]`. */
export type Actions = (Action | false)[];

export function editAction(run: () => unknown): Action {
  return { label: "Edit", icon: Pencil, run };
}

export function enableAction(
  enabled: boolean,
  save: (changes: { enabled: boolean }) => Promise<unknown>,
): Action {
  return {
    label: enabled ? "Disable" : "Enable",
    icon: Power,
    run: () => act(save({ enabled: !enabled })),
  };
}

export function ActionMenu({ name, actions }: { name: string; actions: Actions }) {
  const offered = actions.filter((action) => action !== false);
  if (offered.length === 0) return null;
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon size="md" aria-label={`Actions for ${name}`}>
          <Ellipsis />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {offered.map(({ label, icon: Icon, run, danger }) => (
          <Menu.Item
            key={label}
            leftSection={<Icon />}
            c={danger ? "var(--mantine-color-error)" : undefined}
            onClick={() => run()}
          >
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
