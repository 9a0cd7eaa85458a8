import { Switch, TextInput } from "@mantine/core";
import { KeyRound } from "lucide-react";
import { act } from "@/api/actions";
import { api, byId, dataOf, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { editAction, enableAction } from "@/components/ActionMenu";
import { deleteAction, openForm, showSecret } from "@/components/dialogs";
import { ChoiceFilter, List, PAGED, TextFilter, useList } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Enabled, Named, Tags, Time } from "@/components/values";
import { changedIn } from "@/lib/changedIn";
import { useSession } from "@/shell/session";
import { DepartmentInput, RolesInput, useDepartmentChoices, useRoleChoices } from "./inputs";

type User = Schemas["UserView"];

export default function UsersPage() {
  const { me, can } = useSession();
  const list = useList<{ search: string; roleId: string; departmentId: string }>(
    "search",
    "roleId",
    "departmentId",
  );
  const [roles, departments] = [useRoleChoices(), useDepartmentChoices()];
  const mayEdit = can("sys:user:edit");
  return (
    <Page
      title="Users"
      description="Everyone who can sign in. To reach a project, a user must also be its member."
      actions={can("sys:user:add") && <AddButton label="New user" onClick={() => edit(me.user)} />}
    >
      <List
        query={useApi("get", "/users", { params: { query: list.query } }, PAGED)}
        list={list}
        toolbar={
          <>
            <TextFilter name="search" label="Filter by name" />
            {roles && <ChoiceFilter name="roleId" label="Role" data={roles} />}
            {departments && (
              <ChoiceFilter name="departmentId" label="Department" data={departments} />
            )}
          </>
        }
        empty={<Empty title="No users in your scope" />}
        keyOf={(user) => user.id}
        nameOf={(user) => user.displayName}
        columns={[
          {
            title: "Name",
            cell: (user) => (
              <Named
                name={user.displayName}
                note={[user.username, user.email].filter(Boolean).join(" · ")}
              />
            ),
          },
          {
            title: "Department",
            secondary: true,
            cell: (user) => departments?.find(({ value }) => value === user.departmentId)?.label,
          },
          {
            title: "Roles",
            secondary: true,
            cell: (user) => (
              <Tags
                values={[
                  ...(user.isSuperuser ? ["Superuser"] : user.isStaff ? ["Staff"] : []),
                  ...(roles ?? [])
                    .filter(({ value }) => user.roleIds.includes(value))
                    .map(({ label }) => label),
                ]}
              />
            ),
          },
          {
            title: "Last sign-in",
            secondary: true,
            cell: (user) => <Time at={user.lastSignInAt} otherwise="Never" />,
          },
          { title: "Status", width: 100, cell: (user) => <Enabled enabled={user.enabled} /> },
        ]}
        actions={(user) => [
          mayEdit && editAction(() => edit(me.user, user)),
          mayEdit &&
            !user.issuer && {
              label: "Password link",
              icon: KeyRound,
              run: () => act(issuePasswordLink(user)),
            },
          mayEdit && enableAction(user.enabled, (changes) => update(user, changes)),
          can("sys:user:del") &&
            deleteAction(
              user.displayName,
              "Their conversations and tokens go too. Disabling keeps them.",
              () =>
                reported("user.deleted", user.username, api.DELETE("/users/{id}", byId(user.id))),
            ),
        ]}
      />
    </Page>
  );
}

function update({ id, username }: User, body: Schemas["UserChanges"]) {
  return reported("user.updated", username, api.PUT("/users/{id}", { ...byId(id), body }));
}

function showPasswordLink(name: string, link: string) {
  showSecret(
    "Password link",
    `${name} chooses a password with it. It works once, for a day. Replacing a password this way also ends their sessions and API tokens.`,
    link,
  );
}

async function issuePasswordLink({ id, displayName }: User) {
  showPasswordLink(
    displayName,
    (await dataOf(api.POST("/users/{id}/password-link", byId(id)))).url,
  );
}

function edit(editor: User, user?: User) {
  const initial = {
    username: user?.username ?? "",
    displayName: user?.displayName ?? "",
    email: user?.email ?? "",
    departmentId: user?.departmentId ?? null,
    roleIds: user?.roleIds ?? [],
    isStaff: user?.isStaff ?? false,
    isSuperuser: user?.isSuperuser ?? false,
  };
  openForm({
    title: user ? `Edit ${user.username}` : "New user",
    initial,
    fields: (field) => (
      <>
        <TextInput label="Name" required data-autofocus {...field("displayName")} />
        {!user && <TextInput label="Username" required {...field("username")} />}
        <TextInput label="Email" type="email" {...field("email")} />
        <DepartmentInput {...field("departmentId")} />
        <RolesInput
          description={!user && "With none chosen, they get the Member role."}
          {...field("roleIds")}
        />
        <Switch
          label="Staff"
          description="May make the administrative changes that their roles allow."
          {...field("isStaff")}
        />
        {editor.isSuperuser && (
          <Switch
            label="Superuser"
            description="May do and read everything."
            {...field("isSuperuser")}
          />
        )}
      </>
    ),
    submit: async (values) => {
      const changes = { ...changedIn(values, initial), email: values.email || null };
      if (user) return update(user, changes);
      const body = { ...changes, username: values.username };
      const { passwordLink } = await dataOf(
        reported("user.created", body.username, api.POST("/users", { body })),
      );
      if (passwordLink) showPasswordLink(values.displayName, passwordLink);
    },
  });
}
