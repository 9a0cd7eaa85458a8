import { Box, Group, Text } from "@mantine/core";
import { clamp, useFocusReturn, useLocalStorage, useWindowEvent } from "@mantine/hooks";
import { Maximize2, X } from "lucide-react";
import { lazy, Suspense, useEffect } from "react";
import { useNavigate } from "react-router";
import { IconButton } from "@/components/IconButton";
import { Loading } from "@/components/states";
import { useStore } from "@/lib/Store";
import { CHAT_PATH, drawer, resumeInDrawer, useDrawerOffered } from "./assistant";
import classes from "./assistant.module.css";
import { ConversationButtons } from "./Conversations";
import { useAssistantLink } from "./useAssistantLink";

const AssistantView = lazy(() => import("./AssistantView"));
const [NARROWEST, WIDEST, STEP] = [320, 900, 24];
const close = () => drawer.set({ open: false });

export default function Drawer() {
  useAssistantLink();
  const offered = useDrawerOffered();
  const opened = useStore(drawer, "open") && offered;
  useFocusReturn({ opened });
  return opened && <Panel />;
}

function Panel() {
  useEffect(() => resumeInDrawer(), []);
  const navigate = useNavigate();
  const [width, setWidth] = useLocalStorage({
    key: "drawer-width",
    defaultValue: 400,
    getInitialValueInEffect: false,
  });
  const resize = (to: number) => setWidth(clamp(Math.round(to), NARROWEST, WIDEST));
  useWindowEvent(
    "keydown",
    ({ key, target }) => {
      // An open dialog, menu or list of choices takes Esc for itself.
      const taken = "[role=dialog], [role=menu], [aria-haspopup][data-expanded]";
      if (key === "Escape" && !(target as Element).closest(taken)) close();
    },
    { capture: true },
  );

  return (
    <Box
      component="aside"
      aria-label="Assistant"
      className={classes.drawer}
      __vars={{ "--width": `${width}px` }}
    >
      <div
        className={classes.handle}
        role="separator"
        tabIndex={0}
        aria-label="Width of the assistant"
        aria-orientation="vertical"
        aria-valuenow={width}
        aria-valuemin={NARROWEST}
        aria-valuemax={WIDEST}
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={({ currentTarget, pointerId, clientX }) => {
          if (currentTarget.hasPointerCapture(pointerId))
            resize(document.body.clientWidth - clientX);
        }}
        onKeyDown={({ key }) => resize(width + ({ ArrowLeft: STEP, ArrowRight: -STEP }[key] ?? 0))}
      />
      <Group className={classes.bar} gap={0}>
        <Text fw={600} size="sm" flex={1}>
          Assistant
        </Text>
        <ConversationButtons />
        <IconButton
          icon={Maximize2}
          label="Open as a page"
          onClick={async () => {
            await navigate(CHAT_PATH);
            close();
          }}
        />
        <IconButton icon={X} label="Close the assistant" onClick={close} />
      </Group>
      <Suspense fallback={<Loading />}>
        <AssistantView />
      </Suspense>
    </Box>
  );
}
