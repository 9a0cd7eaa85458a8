import { ActionIcon, Menu } from "@mantine/core";
import { Ellipsis, Pencil, Power, type LucideIcon } from "lucide-react";
import { act } from "@/api/actions";
import { confirmAction } from "./dialogs";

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

/** With a `warning`, disabling asks first. */
export function enableAction(
  enabled: boolean,
  save: (changes: { enabled: boolean }) => Promise<unknown>,
  warning?: { title: string; message: string } | false,
): Action {
  const label = enabled ? "Disable" : "Enable";
  const run = () => save({ enabled: !enabled });
  return {
    label,
    icon: Power,
    run: () => (enabled && warning ? confirmAction({ ...warning, label, run }) : act(run())),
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
