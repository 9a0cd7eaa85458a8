import { Anchor, Stack, TextInput } from "@mantine/core";
import { api, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { Form } from "@/components/Form";
import { Loaded } from "@/components/states";
import { Details, Time } from "@/components/values";
import { useProject } from "@/shell/session";
import { LiveInput, ScheduleInput } from "./inputs";
import { PAGES, replacePage, usePage, type Source } from "./pages";

export default function PageSettings({ source }: { source: Source }) {
  return (
    <Loaded query={usePage(source)}>{(page) => <Settings source={source} page={page} />}</Loaded>
  );
}

function Settings({ source, page }: { source: Source; page: Schemas["WebPageView"] }) {
  const { projectId, canEdit } = useProject();
  const { ref, name, live } = source;
  const initial = { url: source.url!, live, schedule: live ? "daily" : page.schedule };

  const save = async (values: typeof initial) => {
    if (values.url !== initial.url || values.live !== live) {
      await replacePage(projectId, source, values);
    } else if (!live) {
      const params = { path: { projectId, ref } };
      await api.PUT(`${PAGES}/{ref}/schedule`, { params, body: { schedule: values.schedule } });
      reportChange("knowledge.updated", { ref, name });
    }
  };

  return (
    <Stack maw={640}>
      <Details
        of={{
          Page: (
            <Anchor href={initial.url} target="_blank" rel="noreferrer" size="sm">
              {initial.url}
            </Anchor>
          ),
          "Last checked": !live && <Time at={page.checkedAt} />,
          "Next check": !live && <Time at={page.nextFetchAt} otherwise="Never" />,
        }}
      />
      <Form
        initial={initial}
        readOnly={!canEdit}
        fields={(field, form) => (
          <>
            <TextInput label="Address" required {...field("url")} />
            <LiveInput
              {...field("live")}
              error={form.values.live && !live && "Saving removes its stored revisions."}
            />
            {!form.values.live && <ScheduleInput {...field("schedule")} />}
          </>
        )}
        submit={save}
        done="Saved"
      />
    </Stack>
  );
}
