import { Checkbox, Select, SimpleGrid, TextInput, type CheckboxGroupProps } from "@mantine/core";
import { api, byId, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { editAction, enableAction } from "@/components/ActionMenu";
import { deleteAction, openForm } from "@/components/dialogs";
import { List } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Enabled, Named } from "@/components/values";
import { DepartmentsInput } from "@/features/users/inputs";
import { changedIn } from "@/lib/changedIn";
import { useSession } from "@/shell/session";

type Role = Schemas["RoleView"];
type GroupProps = Omit<CheckboxGroupProps, "children">;

const SCOPES: Record<Schemas["DataScope"], string> = {
  self: "Only themselves",
  department: "Their department",
  department_and_below: "Their department and those below",
  chosen: "Chosen departments",
  all: "Everyone",
};

/** Codes that belong together start alike. The few others make one group. */
const AREA = /^(sys:(user|dept|role|menu)|ai:(provider|mcp))|log(?=:)/;

export default function RolesPage() {
  const { me, can } = useSession();
  return (
    <Page
      title="Roles"
      description="What people may administer, whose records they see, and which pages they get."
      actions={can("sys:role:add") && <AddButton label="New role" onClick={edit} />}
    >
      <List
        query={useApi("get", "/roles")}
        empty={<Empty title="No roles yet" />}
        keyOf={(role) => role.id}
        nameOf={(role) => role.name}
        columns={[
          { title: "Name", cell: (role) => <Named name={role.name} note={role.description} /> },
          { title: "Permissions", secondary: true, cell: (role) => role.permissions.length },
          { title: "Data scope", secondary: true, cell: (role) => SCOPES[role.dataScope] },
          { title: "Status", width: 100, cell: (role) => <Enabled enabled={role.enabled} /> },
        ]}
        actions={(role) => [
          can("sys:role:edit") && editAction(() => edit(role)),
          can("sys:role:edit") &&
            enableAction(
              role.enabled,
              (changes) => update(role, changes),
              !me.user.isSuperuser &&
                me.user.roleIds.includes(role.id) && {
                  title: `Disable ${role.name}?`,
                  message:
                    "You hold this role. You lose what it allows at once, and may be unable to enable it again.",
                },
            ),
          can("sys:role:del") &&
            deleteAction(role.name, "This cannot be undone.", () =>
              reported("role.deleted", role.name, api.DELETE("/roles/{id}", byId(role.id))),
            ),
        ]}
      />
    </Page>
  );
}

function update({ id, name }: Role, body: Schemas["RoleChanges"]) {
  return reported("role.updated", name, api.PUT("/roles/{id}", { ...byId(id), body }));
}

function edit(role?: Role) {
  const {
    name = "",
    description = "",
    dataScope = "self",
    departmentIds = [],
    permissions = [],
    menuIds = [],
  } = role ?? {};
  const initial = { name, description, dataScope, departmentIds, permissions, menuIds };
  openForm({
    title: role ? "Edit role" : "New role",
    size: "xl",
    initial,
    fields: (field, form) => (
      <>
        <TextInput label="Name" required data-autofocus {...field("name")} />
        <TextInput label="Description" {...field("description")} />
        <Select
          label="Data scope"
          description="Whose users, departments and log entries they see."
          allowDeselect={false}
          data={Object.entries(SCOPES).map(([value, label]) => ({ value, label }))}
          {...field("dataScope")}
        />
        {form.values.dataScope === "chosen" && <DepartmentsInput {...field("departmentIds")} />}
        <PermissionsInput {...field("permissions")} />
        <MenusInput {...field("menuIds")} />
      </>
    ),
    submit: (body) =>
      role
        ? update(role, changedIn(body, initial))
        : reported("role.created", body.name, api.POST("/roles", { body })),
  });
}

function PermissionsInput(props: GroupProps) {
  const { data = [] } = useApi("get", "/permissions");
  const byArea = Map.groupBy(data, ({ code }) => AREA.exec(code)?.[0]);
  return (
    <Checkbox.Group label="Permissions" {...props}>
      {[...byArea].map(([area, permissions]) => (
        <SimpleGrid
          key={area}
          cols={{ base: 1, sm: 2 }}
          verticalSpacing="xs"
          py="xs"
          style={{ borderBottom: "1px solid var(--line)" }}
        >
          {permissions.map(({ code, description, needsStaff }) => (
            <Checkbox
              key={code}
              value={code}
              label={description}
              description={needsStaff ? `${code} · staff only` : code}
            />
          ))}
        </SimpleGrid>
      ))}
    </Checkbox.Group>
  );
}

function MenusInput(props: GroupProps) {
  const { me, can } = useSession();
  const { data = me.menus } = useApi("get", "/menus", {}, { enabled: can("sys:menu:list") });
  return (
    <Checkbox.Group
      label="Menus"
      description="A page shows only if they also have its permission."
      {...props}
    >
      <SimpleGrid cols={{ base: 2, sm: 4 }} verticalSpacing="xs" mt="xs">
        {data.map(({ id, title }) => (
          <Checkbox key={id} value={id} label={title} />
        ))}
      </SimpleGrid>
    </Checkbox.Group>
  );
}
