import { NumberInput, TextInput } from "@mantine/core";
import { api, byId, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { editAction, enableAction } from "@/components/ActionMenu";
import { deleteAction, openForm } from "@/components/dialogs";
import { List } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Enabled, Named } from "@/components/values";
import { useSession } from "@/shell/session";

type Menu = Schemas["MenuView"];

export default function MenusPage() {
  const { can } = useSession();
  return (
    <Page
      title="Menus"
      description="The navigation: the app's pages and your own links. Roles decide who sees each."
      actions={can("sys:menu:add") && <AddButton label="New link" onClick={edit} />}
    >
      <List
        query={useApi("get", "/menus")}
        empty={<Empty title="No menus" />}
        keyOf={(menu) => menu.id}
        nameOf={(menu) => menu.title}
        columns={[
          { title: "Title", cell: (menu) => <Named name={menu.title} note={menu.path} /> },
          { title: "Group", secondary: true, cell: (menu) => menu.group },
          { title: "Needs", secondary: true, cell: (menu) => menu.permission },
          { title: "Position", secondary: true, cell: (menu) => menu.position },
          { title: "Status", width: 100, cell: (menu) => <Enabled enabled={menu.enabled} /> },
        ]}
        actions={(menu) => [
          can("sys:menu:edit") && editAction(() => edit(menu)),
          can("sys:menu:edit") && enableAction(menu.enabled, (changes) => update(menu, changes)),
          can("sys:menu:del") &&
            !menu.builtIn &&
            deleteAction(menu.title, "It leaves everyone's navigation.", () =>
              reported("menu.deleted", menu.title, api.DELETE("/menus/{id}", byId(menu.id))),
            ),
        ]}
      />
    </Page>
  );
}

function update({ id, title }: Menu, body: Schemas["MenuChanges"]) {
  return reported("menu.updated", title, api.PUT("/menus/{id}", { ...byId(id), body }));
}

function edit(menu?: Menu) {
  const { title = "", path = "", group = "Links", position } = menu ?? {};
  openForm({
    title: menu ? "Edit menu" : "New link",
    initial: { title, path, group, position },
    fields: (field) => (
      <>
        <TextInput label="Title" required data-autofocus {...field("title")} />
        <TextInput
          label="Address"
          placeholder="https://"
          required
          disabled={menu?.builtIn}
          {...field("path")}
        />
        <TextInput label="Group" required {...field("group")} />
        {menu && (
          <NumberInput
            label="Position"
            description="Lower numbers come first."
            required
            min={0}
            allowDecimal={false}
            {...field("position")}
          />
        )}
      </>
    ),
    submit: (body) =>
      menu
        ? update(menu, body)
        : reported("menu.created", body.title, api.POST("/menus", { body })),
  });
}
