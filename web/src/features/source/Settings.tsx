import {
  Box,
  NumberInput,
  SimpleGrid,
  Switch,
  TagsInput,
  Textarea,
  TextInput,
} from "@mantine/core";
import { api, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { Form } from "@/components/Form";
import { changedIn } from "@/lib/changedIn";
import { useProject } from "@/shell/session";

export default function Settings({ source }: { source: Schemas["SourceView"] }) {
  const { projectId, canEdit } = useProject();
  const { ref, name, description, language, tags, topK, similarity, isGlobal } = source;
  const initial = { name, description, language, tags, topK, similarity, isGlobal };
  const submit = async (values: typeof initial) => {
    // A description that is sent counts as the user's own, and is no longer kept up to date.
    const body = changedIn(values, initial);
    await api.PUT("/project/{projectId}/knowledgeSpecification/{ref}", {
      params: { path: { projectId, ref } },
      body,
    });
    for (const field of Object.keys(body))
      reportChange("knowledge.updated", { ref, name: values.name, field });
  };
  return (
    <Box maw={640}>
      <Form
        initial={initial}
        submit={submit}
        done="Settings saved"
        readOnly={!canEdit}
        fields={(field) => (
          <>
            <TextInput label="Name" required {...field("name")} />
            <Textarea
              label="Description"
              description="Helps search to pick the right source."
              autosize
              minRows={2}
              {...field("description")}
            />
            <TagsInput label="Tags" {...field("tags")} />
            <SimpleGrid cols={{ base: 1, xs: 3 }}>
              <TextInput label="Language" description="A code, such as en" {...field("language")} />
              <NumberInput
                label="Results"
                description="In a search of it alone"
                required
                min={1}
                max={100}
                allowDecimal={false}
                {...field("topK")}
              />
              <NumberInput
                label="Minimum similarity"
                description="0 keeps every match"
                required
                min={0}
                max={1}
                step={0.05}
                {...field("similarity")}
              />
            </SimpleGrid>
            <Switch
              label="Offer to every agent"
              description="Otherwise only agents whose instructions name it can search it."
              {...field("isGlobal")}
            />
          </>
        )}
      />
    </Box>
  );
}
