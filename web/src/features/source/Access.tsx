import { Alert, Stack, Text } from "@mantine/core";
import { FolderLock } from "lucide-react";
import { api, useApi, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { Form } from "@/components/Form";
import { Loaded } from "@/components/states";
import { ReaderNames, ReadersInput } from "@/features/knowledge/ReadersInput";
import { useProject } from "@/shell/session";

const ACCESS = "/project/{projectId}/knowledgeSpecification/{ref}/access";
type Props = { source: Schemas["SourceView"] };

export default function Access({ source }: Props) {
  if (useProject().canEdit) return <EditAccess source={source} />;
  return (
    <Text size="sm">
      {source.restricted
        ? "Only chosen people, you among them, can see this source."
        : "Every member of the project can see this source."}
    </Text>
  );
}

function EditAccess({ source: { ref, name } }: Props) {
  const params = { path: { projectId: useProject().projectId, ref } };
  const submit = async (body: { readers: string[] }) => {
    await api.PUT(ACCESS, { params, body });
    reportChange("knowledge.updated", { ref, name, field: "readers" });
  };
  return (
    <Loaded query={useApi("get", ACCESS, { params })}>
      {({ readers, folders }) => (
        <Stack maw={640}>
          {folders.map(({ folder, readers: ofFolder }) => (
            <Alert key={folder} color="gray" icon={<FolderLock />}>
              The folder {folder} also limits it, to <ReaderNames readers={ofFolder} />.
            </Alert>
          ))}
          <Form
            initial={{ readers }}
            fields={(field) => <ReadersInput {...field("readers")} />}
            submit={submit}
            done="Access saved"
          />
        </Stack>
      )}
    </Loaded>
  );
}
