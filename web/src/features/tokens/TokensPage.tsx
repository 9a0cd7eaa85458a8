import { Anchor, NumberInput, TextInput } from "@mantine/core";
import { KeyRound } from "lucide-react";
import { Link } from "react-router";
import { api, byId, dataOf, useApi } from "@/api/client";
import { reported } from "@/chat/changes";
import { deleteAction, openForm, showSecret } from "@/components/dialogs";
import { List } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named, Time } from "@/components/values";

export default function TokensPage() {
  return (
    <Page
      title="API tokens"
      description={
        <>
          A token lets a program act as you.{" "}
          <Anchor component={Link} to="/ai/mcp-client" inherit underline="always">
            Connect an editor
          </Anchor>
        </>
      }
      actions={<AddButton label="New token" onClick={create} />}
      width={780}
    >
      <List
        query={useApi("get", "/me/tokens")}
        empty={
          <Empty icon={KeyRound} title="No tokens yet">
            Create one to call the API from a script or an editor.
          </Empty>
        }
        keyOf={(token) => token.id}
        nameOf={(token) => token.name}
        columns={[
          { title: "Name", cell: (token) => <Named name={token.name} /> },
          { title: "Created", secondary: true, cell: (token) => <Time at={token.createdAt} /> },
          { title: "Expires", cell: (token) => <Time at={token.expiresAt} otherwise="Never" /> },
        ]}
        actions={({ id, name }) => [
          deleteAction(name, "Programs that use it stop working at once.", () =>
            reported("token.deleted", name, api.DELETE("/me/tokens/{id}", byId(id))),
          ),
        ]}
      />
    </Page>
  );
}

function create() {
  openForm({
    title: "New token",
    initial: { name: "", days: 90 as number | "" },
    fields: (field) => (
      <>
        <TextInput
          label="Name"
          description="What will use it."
          required
          data-autofocus
          {...field("name")}
        />
        <NumberInput
          label="Days until it expires"
          placeholder="Never"
          min={1}
          allowDecimal={false}
          {...field("days")}
        />
      </>
    ),
    submitLabel: "Create",
    submit: async ({ name, days }) => {
      const body = { name, expiresInDays: days || null };
      const { token } = await dataOf(
        reported("token.created", name, api.POST("/me/tokens", { body })),
      );
      showSecret("Your new token", "Copy it now: it is not shown again.", token);
    },
  });
}
