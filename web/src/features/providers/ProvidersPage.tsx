import { Badge, Group } from "@mantine/core";
import { Activity, Plug, Star } from "lucide-react";
import { act } from "@/api/actions";
import { api, byId, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { editAction, enableAction, type Actions } from "@/components/ActionMenu";
import { deleteAction, openDialog } from "@/components/dialogs";
import { List } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Enabled, Named } from "@/components/values";
import { notifyDone } from "@/lib/notify";
import { useSession } from "@/shell/session";
import { ProviderForm, testProvider, updateProvider } from "./ProviderForm";

type Provider = Schemas["ProviderView"];

export default function ProvidersPage() {
  const { me, can } = useSession();
  const mayEdit = can("ai:provider:edit");
  return (
    <Page
      title="Model providers"
      description="The language models that answer in chat. Keys are stored encrypted."
      actions={mayEdit && <AddButton label="New provider" onClick={edit} />}
    >
      <List
        query={useApi("get", "/ai/providers")}
        empty={
          <Empty icon={Plug} title="No provider is saved">
            {me.providerConfigured
              ? "Chat uses the one in the server's environment until you add one here."
              : "Add one to chat: a hosted service, or a model of your own through Ollama."}
          </Empty>
        }
        keyOf={(provider) => provider.id}
        nameOf={(provider) => provider.name}
        columns={[
          {
            title: "Name",
            cell: ({ name, baseUrl, isDefault }) => (
              <Named
                name={
                  <Group gap="xs">
                    {name} {isDefault && <Badge>Default</Badge>}
                  </Group>
                }
                note={baseUrl}
              />
            ),
          },
          { title: "Model", secondary: true, cell: (provider) => provider.model },
          { title: "Key", secondary: true, cell: (provider) => provider.keyMask ?? "None" },
          {
            title: "Status",
            width: 100,
            cell: (provider) => <Enabled enabled={provider.enabled} />,
          },
        ]}
        actions={mayEdit ? actionsFor : undefined}
      />
    </Page>
  );
}

function actionsFor(provider: Provider): Actions {
  const { id, name } = provider;
  return [
    editAction(() => edit(provider)),
    {
      label: "Test connection",
      icon: Activity,
      run: () => act(testProvider(provider).then(({ message }) => notifyDone(message))),
    },
    !provider.isDefault && {
      label: "Make default",
      icon: Star,
      run: () => act(updateProvider(provider, { isDefault: true })),
    },
    enableAction(provider.enabled, (changes) => updateProvider(provider, changes)),
    deleteAction(name, "Its key is deleted with it.", () =>
      reported("provider.deleted", name, api.DELETE("/ai/providers/{id}", byId(id))),
    ),
  ];
}

function edit(provider?: Provider) {
  const title = provider ? `Edit ${provider.name}` : "New provider";
  openDialog(
    title,
    (close) => <ProviderForm provider={provider} onDone={close} onCancel={close} />,
    "lg",
  );
}
