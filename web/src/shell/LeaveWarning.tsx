import { Button, Group, Modal, Text } from "@mantine/core";
import { useBeforeUnload, useBlocker, type Location } from "react-router";
import { pageTabs } from "@/components/PageTabs";
import { unsaved } from "@/lib/unsaved";
import { useSession } from "./session";

const hasUnsaved = () => unsaved.state.saves.length > 0;
const warnOfUnload = (event: BeforeUnloadEvent) => hasUnsaved() && event.preventDefault();

const tabIn = (params: URLSearchParams) => params.get("tab") ?? pageTabs.state.initial;

function closesForm(from: Location, to: Location, projectId?: string) {
  const [before, after] = [new URLSearchParams(from.search), new URLSearchParams(to.search)];
  const switchesProject = after.has("project") && after.get("project") !== projectId;
  return from.pathname !== to.pathname || tabIn(before) !== tabIn(after) || switchesProject;
}

/** Asks before a move to another page or tab would lose what was typed into a form. */
export function LeaveWarning() {
  const { project } = useSession();
  useBeforeUnload(warnOfUnload);
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) =>
      hasUnsaved() && closesForm(currentLocation, nextLocation, project?.id),
  );
  if (blocker.state !== "blocked") return null;
  return (
    <Modal opened title="Leave without saving?" onClose={blocker.reset}>
      <Text size="sm">Your edits on this page are not saved.</Text>
      <Group justify="end" gap="xs" mt="md">
        <Button variant="default" data-autofocus onClick={blocker.reset}>
          Keep editing
        </Button>
        <Button color="red" onClick={blocker.proceed}>
          Discard and leave
        </Button>
      </Group>
    </Modal>
  );
}
