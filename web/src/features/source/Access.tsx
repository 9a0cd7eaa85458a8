import { Alert, Stack, Text } from "@mantine/core";
import { FolderLock } from "lucide-react";
import { api, useApi, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { Form } from "@/components/Form";
import { Loaded } from "@/components/states";
import { ownReaders } from "@/features/knowledge/access";
import { audienceOf, chosenReaders, type Audience } from "@/features/knowledge/audience";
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
  const { projectId } = useProject();
  const params = { path: { projectId, ref } };
  const target = { refs: [ref] };
  const submit = async ({ audience }: { audience: Audience }) => {
    const readers = await chosenReaders(projectId, audience, target);
    await api.PUT(ACCESS, { params, body: { readers } });
    reportChange("knowledge.updated", { ref, name, field: "readers" });
  };
  return (
    <Loaded query={useApi("get", ACCESS, { params })}>
      {(access) => (
        <Stack maw={640}>
          {access.folders.map(({ folder, readers, inherited }, index) => (
            <Alert key={index} color="gray" icon={<FolderLock />}>
              {inherited
                ? `Until you save a choice here, it keeps a restriction from ${folder}, to `
                : `The folder ${folder} also limits it, to `}
              <ReaderNames readers={readers} />.
            </Alert>
          ))}
          <Form
            initial={{ audience: audienceOf(ownReaders(access)) }}
            fields={(field) => <ReadersInput target={target} {...field("audience")} />}
            submit={submit}
            done="Access saved"
          />
        </Stack>
      )}
    </Loaded>
  );
}
