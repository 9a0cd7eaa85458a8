import { Button, Menu, TextInput } from "@mantine/core";
import { ChevronDown, Globe, Network } from "lucide-react";
import { api, dataOf } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { openForm } from "@/components/dialogs";
import { audienceOf, chosenReaders } from "@/features/knowledge/audience";
import { ReadersInput } from "@/features/knowledge/ReadersInput";
import { count } from "@/lib/format";
import { notifyDone } from "@/lib/notify";
import { useUrlState } from "@/lib/useUrlState";
import { useProject } from "@/shell/session";
import { LiveInput, ScheduleInput } from "./inputs";
import { addPage } from "./pages";

export default function AddPage() {
  const { projectId, canEdit } = useProject();
  const folder = useUrlState()[0].get("folder") ?? undefined;
  if (!canEdit) return null;
  return (
    <Menu>
      <Menu.Target>
        <Button variant="default" leftSection={<Globe />} rightSection={<ChevronDown />}>
          Add from the web
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<Globe />} onClick={() => askForPage(projectId, folder)}>
          One page
        </Menu.Item>
        <Menu.Item leftSection={<Network />} onClick={() => askForSitemap(projectId, folder)}>
          The pages of a sitemap
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

function askForPage(projectId: string, folder?: string) {
  openForm({
    title: "Add a web page",
    initial: { url: "", name: "", live: false, schedule: "daily", audience: audienceOf([]) },
    fields: (field, form) => (
      <>
        <TextInput
          label="Address"
          placeholder="https://example.org/help"
          required
          data-autofocus
          {...field("url")}
        />
        <TextInput label="Name" placeholder="The page's title" {...field("name")} />
        <LiveInput {...field("live")} />
        {!form.values.live && <ScheduleInput {...field("schedule")} />}
        <ReadersInput {...field("audience")} />
      </>
    ),
    submitLabel: "Add",
    submit: async ({ audience, ...page }) => {
      const readers = await chosenReaders(projectId, audience);
      await addPage(projectId, { ...page, name: page.name.trim() || null, folder, readers });
    },
  });
}

function askForSitemap(projectId: string, folder?: string) {
  openForm({
    title: "Add the pages of a sitemap",
    initial: { url: "", containing: "", schedule: "daily", audience: audienceOf([]) },
    fields: (field) => (
      <>
        <TextInput
          label="Sitemap"
          description="Each page becomes a source. Pages that are here already are left alone."
          placeholder="https://example.org/sitemap.xml"
          required
          data-autofocus
          {...field("url")}
        />
        <TextInput
          label="Only addresses containing"
          placeholder="/docs/"
          {...field("containing")}
        />
        <ScheduleInput {...field("schedule")} />
        <ReadersInput {...field("audience")} />
      </>
    ),
    submitLabel: "Add",
    submit: async ({ audience, ...sitemap }) => {
      const readers = await chosenReaders(projectId, audience);
      const { added, alreadyPresent, skipped, disallowed } = await dataOf(
        api.POST("/project/{projectId}/knowledgeSpecifications/sitemap", {
          params: { path: { projectId } },
          body: { ...sitemap, folder, readers },
        }),
      );
      const outcome = [
        `Queued ${count(added, "page")}.`,
        alreadyPresent && `${count(alreadyPresent, "page")} had been added before.`,
        skipped && `Skipped ${count(skipped, "link")} leading outside the site.`,
        disallowed && `Left out ${count(disallowed, "page")} that the site's robots.txt disallows.`,
      ];
      notifyDone(outcome.filter(Boolean).join(" "));
      reportChange("knowledge.created", { name: sitemap.url });
    },
  });
}
