import { Button } from "@mantine/core";
import { Bot } from "lucide-react";
import { useStore } from "@/lib/Store";
import { drawer, useDrawerOffered } from "./assistant";

export default function DrawerButton() {
  const open = useStore(drawer, "open");
  if (!useDrawerOffered()) return null;
  return (
    <Button
      size="compact-md"
      fz="sm"
      h={32}
      variant={open ? "light" : "default"}
      leftSection={<Bot />}
      aria-expanded={open}
      onClick={() => drawer.set({ open: !open })}
    >
      Assistant
    </Button>
  );
}
