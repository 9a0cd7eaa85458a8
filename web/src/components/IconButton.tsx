import { ActionIcon, Tooltip, type ActionIconProps, type ElementProps } from "@mantine/core";
import type { LucideIcon } from "lucide-react";

interface Props extends ActionIconProps, ElementProps<"button", "color"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, ...props }: Props) {
  return (
    <Tooltip label={label}>
      <ActionIcon aria-label={label} {...props}>
        <Icon />
      </ActionIcon>
    </Tooltip>
  );
}
