/** What can be done to one source or to many. */
import { Autocomplete, TagsInput } from "@mantine/core";
import { api, apiQuery, queryClient, useApi, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { confirmAction, openForm } from "@/components/dialogs";
import type { Field } from "@/components/Form";
import { count } from "@/lib/format";
import { useProject } from "@/shell/session";
import { FOLLOWS_INGESTIONS } from "./progress";
import { ReadersInput } from "./ReadersInput";

const REFS_PER_REQUEST = 1000;

async function inBatches(refs: string[], send: (refs: string[]) => Promise<unknown>) {
  for (let start = 0; start < refs.length; start += REFS_PER_REQUEST) {
    await send(refs.slice(start, start + REFS_PER_REQUEST));
  }
}

export function deleteSources(
  projectId: string,
  refs: string[],
  name = count(refs.length, "source"),
  then?: () => unknown,
) {
  confirmAction({
    title: `Delete ${name}?`,
    message: "The content is removed for good, and citations of it will no longer open.",
    label: "Delete",
    done: `Deleted ${name}`,
    run: async () => {
      const params = { path: { projectId } };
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

export function restrictSources(projectId: string, refs: string[]) {
  openForm({
    title: `Set access to ${count(refs.length, "source")}`,
    initial: { readers: [] as string[] },
    fields: (field) => (
      <ReadersInput
        description="This replaces each source's present choice."
        {...field("readers")}
      />
    ),
    submit: (update) => updateSources(projectId, refs, update),
    done: "Access saved",
  });
}

export function tagSources(projectId: string, refs: string[]) {
  openForm({
    title: `Set the tags of ${count(refs.length, "source")}`,
    initial: { tags: [] as string[] },
    fields: (field) => (
      <TagsInput label="Tags" description="These replace their present tags." {...field("tags")} />
    ),
    submit: (changes) => updateSources(projectId, refs, { changes }),
    done: "Tags saved",
  });
}

export async function restrictFolder(projectId: string, folder: string) {
  const params = { path: { projectId } };
  const present = await queryClient.fetchQuery(
    apiQuery("get", "/project/{projectId}/folders/access", { params }),
  );
  openForm({
    title: `Access to ${folder}`,
    initial: { folder, readers: present.find((entry) => entry.folder === folder)?.readers ?? [] },
    fields: (field) => (
      <ReadersInput
        description="Holds for everything in the folder, now and later."
        {...field("readers")}
      />
    ),
    submit: (body) => api.PUT("/project/{projectId}/folders/access", { params, body }),
    done: "Access saved",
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
