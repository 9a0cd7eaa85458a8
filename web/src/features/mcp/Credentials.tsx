import { Checkbox, MultiSelect, NumberInput, TagsInput, TextInput } from "@mantine/core";
import { Cable, RefreshCw } from "lucide-react";
import { api, byId, dataOf, useApi, type Schemas } from "@/api/client";
import { editAction, enableAction } from "@/components/ActionMenu";
import { confirmAction, deleteAction, openForm, showSecret } from "@/components/dialogs";
import { List } from "@/components/List";
import { AddButton, Section } from "@/components/Page";
import { Empty } from "@/components/states";
import { Enabled, Named, Tags } from "@/components/values";
import { useSession } from "@/shell/session";
import { snippet } from "./snippet";

type Credential = Schemas["McpCredentialView"];

interface Props {
  url: string;
  tools: string[];
}

const ONE = "/ai/mcp-clients/{id}";

export function Credentials(props: Props) {
  const mayEdit = useSession().can("ai:mcp:edit");
  const actions = (credential: Credential) => {
    const { id, name, enabled } = credential;
    return [
      editAction(() => edit(props, credential)),
      enableAction(enabled, (body) => api.PUT(ONE, { ...byId(id), body })),
      { label: "Regenerate", icon: RefreshCw, run: () => regenerate(props.url, credential) },
      deleteAction(name, "The system that uses it stops working at once.", () =>
        api.DELETE(ONE, byId(id)),
      ),
    ];
  };
  return (
    <Section
      title="Credentials"
      description="For a system that acts for other people, or that proposes changes."
      actions={mayEdit && <AddButton label="New credential" onClick={() => edit(props)} />}
    >
      <List
        query={useApi("get", "/ai/mcp-clients")}
        empty={
          <Empty icon={Cable} title="No credentials yet">
            Issue one for each outside system.
          </Empty>
        }
        keyOf={(credential) => credential.id}
        nameOf={(credential) => credential.name}
        columns={[
          { title: "Name", cell: (one) => <Named name={one.name} note={limitsOf(one)} /> },
          { title: "Acts for", secondary: true, cell: (one) => <Tags values={one.actAs} /> },
          { title: "Status", cell: (one) => <Enabled enabled={one.enabled} /> },
        ]}
        actions={mayEdit ? actions : undefined}
      />
    </Section>
  );
}

function limitsOf({ allowWrite, tools, requestsPerMinute }: Credential) {
  return [
    allowWrite ? "Proposes changes" : "Read-only",
    tools ? tools.join(", ") : "all tools",
    `${requestsPerMinute} a minute`,
  ].join(" · ");
}

function edit({ url, tools }: Props, credential?: Credential) {
  openForm({
    title: credential ? `Edit ${credential.name}` : "New credential",
    initial: {
      name: credential?.name ?? "",
      actAs: credential?.actAs ?? [],
      allowSuperuser: credential?.allowSuperuser ?? false,
      allowWrite: credential?.allowWrite ?? false,
      tools: credential?.tools ?? [],
      requestsPerMinute: credential?.requestsPerMinute ?? 120,
    },
    fields: (field) => (
      <>
        <TextInput label="Name" required data-autofocus {...field("name")} />
        <TagsInput
          label="Acts for"
          description="Usernames, or * for anyone but a superuser."
          withAsterisk
          {...field("actAs")}
        />
        <Checkbox label="May act for the superusers named above" {...field("allowSuperuser")} />
        <Checkbox
          label="May propose changes"
          description="The person acted for confirms each one here."
          {...field("allowWrite")}
        />
        <MultiSelect
          label="Tools"
          description="Leave it empty for all that the person may use."
          data={tools}
          searchable
          {...field("tools")}
        />
        <NumberInput
          label="Requests a minute"
          required
          min={1}
          allowDecimal={false}
          {...field("requestsPerMinute")}
        />
      </>
    ),
    submitLabel: credential ? "Save" : "Create",
    submit: async (values) => {
      if (values.actAs.length === 0) throw new Error("Name at least one user to act for.");
      const body = { ...values, tools: values.tools.length > 0 ? values.tools : null };
      if (credential) await api.PUT(ONE, { ...byId(credential.id), body });
      else showIssued(url, await dataOf(api.POST("/ai/mcp-clients", { body })));
    },
  });
}

function regenerate(url: string, { id, name }: Credential) {
  confirmAction({
    title: `Regenerate ${name}?`,
    message: "The present token stops working at once.",
    label: "Regenerate",
    run: async () => showIssued(url, await dataOf(api.POST(`${ONE}/regenerate`, byId(id)))),
  });
}

function showIssued(url: string, { name, token, actAs }: Schemas["IssuedMcpCredential"]) {
  const user = actAs.find((username) => username !== "*") ?? "USERNAME";
  showSecret(`Connect ${name}`, "Copy it now: it is not shown again.", snippet(url, token, user));
}
