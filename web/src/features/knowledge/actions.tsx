/** What can be done to one source or to many. */
import { Autocomplete, Checkbox, TagsInput, Text } from "@mantine/core";
import { api, useApi, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { openForm } from "@/components/dialogs";
import type { Field } from "@/components/Form";
import { count } from "@/lib/format";
import { useProject } from "@/shell/session";
import { inBatches } from "./batches";
import { FOLLOWS_INGESTIONS } from "./progress";

export function deleteSources(
  projectId: string,
  refs: string[],
  name = count(refs.length, "source"),
  then?: () => unknown,
) {
  openForm({
    title: `Delete ${name}?`,
    initial: { permanently: false },
    fields: (field, form) => (
      <>
        <Text size="sm">
          {form.values.permanently
            ? "The content is removed for good, and citations of it will no longer open."
            : "What you delete is no longer searched, and can be restored from the trash."}
        </Text>
        <Checkbox label="Skip the trash and erase for good" {...field("permanently")} />
      </>
    ),
    submitLabel: "Delete",
    danger: true,
    done: `Deleted ${name}`,
    submit: async (query) => {
      const params = { path: { projectId }, query };
      await inBatches(refs, (batch) =>
        api.POST("/project/{projectId}/knowledgeSpecifications/bulk/delete", {
          params,
          body: { refs: batch },
        }),
      );
      reportChange("knowledge.deleted", { name, ref: refs.length === 1 ? refs[0] : null });
      await then?.();
    },
  });
}

export async function updateSources(
  projectId: string,
  refs: string[],
  update: Omit<Schemas["BulkChanges"], "refs">,
) {
  const params = { path: { projectId } };
  await inBatches(refs, (batch) =>
    api.POST("/project/{projectId}/knowledgeSpecifications/bulk/update", {
      params,
      body: { ...update, refs: batch },
    }),
  );
  reportChange("knowledge.updated", { name: count(refs.length, "source") });
}

export function tagSources(projectId: string, refs: string[]) {
  openForm({
    title: `Change the tags of ${count(refs.length, "source")}`,
    initial: { addTags: [] as string[], removeTags: [] as string[] },
    fields: (field) => (
      <>
        <TagsInput label="Add tags" description="Their other tags stay." {...field("addTags")} />
        <TagsInput label="Remove tags" {...field("removeTags")} />
      </>
    ),
    submit: async (tags) => {
      if (tags.addTags.length + tags.removeTags.length === 0) {
        throw new Error("Name a tag to add or to remove.");
      }
      await updateSources(projectId, refs, tags);
    },
    done: "Tags saved",
  });
}

/** Every folder that holds a source, and the folders above those. */
export function useFolders() {
  const params = { path: { projectId: useProject().projectId } };
  const { data = [] } = useApi(
    "get",
    "/project/{projectId}/folders",
    { params },
    FOLLOWS_INGESTIONS,
  );
  const withParents = data.flatMap(({ folder }) =>
    [...folder.matchAll(/\//g)].map(({ index }) => folder.slice(0, index + 1)),
  );
  return [...new Set(withParents)].filter((folder) => folder !== "/");
}

export function FolderInput(props: ReturnType<Field<{ folder: string }>>) {
  return <Autocomplete label="Folder" data={useFolders()} limit={50} {...props} />;
}
