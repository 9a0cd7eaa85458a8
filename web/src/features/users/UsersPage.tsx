import { Alert, Switch, TextInput } from "@mantine/core";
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

const SELF_LOCK_OUT = {
  title: "Disable your own account?",
  message: "You are signed out at once, and only another administrator can enable it again.",
};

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
                note={[user.username, addressOf(user)].filter(Boolean).join(" · ")}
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
          mayEdit &&
            enableAction(
              user.enabled,
              (changes) => update(user, changes),
              user.id === me.user.id && SELF_LOCK_OUT,
            ),
          can("sys:user:del") &&
            deleteAction(
              user.id === me.user.id ? "your own account" : user.displayName,
              "Its conversations and tokens go too. Disabling keeps them.",
              () =>
                reported("user.deleted", user.username, api.DELETE("/users/{id}", byId(user.id))),
            ),
        ]}
      />
    </Page>
  );
}

function givesUpRights(me: User, next: Pick<User, "isSuperuser" | "isStaff" | "roleIds">) {
  if (me.isSuperuser) return !next.isSuperuser;
  return !next.isStaff || me.roleIds.some((id) => !next.roleIds.includes(id));
}

function addressOf({ email, emailVerifiedBy }: User) {
  return email && (emailVerifiedBy ? email : `${email} (unverified)`);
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
    emailVerified: Boolean(user?.emailVerifiedBy),
    departmentId: user?.departmentId ?? null,
    roleIds: user?.roleIds ?? [],
    isStaff: user?.isStaff ?? false,
    isSuperuser: user?.isSuperuser ?? false,
  };
  openForm({
    title: user ? `Edit ${user.username}` : "New user",
    initial,
    fields: (field, form) => (
      <>
        <TextInput label="Name" required data-autofocus {...field("displayName")} />
        {!user && <TextInput label="Username" required {...field("username")} />}
        <TextInput
          label="Email"
          type="email"
          description={editor.isSuperuser && "An address that you enter counts as verified."}
          {...field("email")}
        />
        {editor.isSuperuser && user?.email === form.values.email && (
          <Switch
            label="Verified"
            description="This address is known to be theirs."
            {...field("emailVerified")}
          />
        )}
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
        {user?.id === editor.id && givesUpRights(editor, form.values) && (
          <Alert color="yellow">
            You are giving up rights of your own. Only another administrator may be able to give
            them back.
          </Alert>
        )}
      </>
    ),
    submit: async (values) => {
      const { emailVerified, ...changes } = changedIn(values, initial);
      if (user) return update(user, "email" in changes ? changes : { ...changes, emailVerified });
      const body = { ...changes, username: values.username };
      const { passwordLink } = await dataOf(
        reported("user.created", body.username, api.POST("/users", { body })),
      );
      if (passwordLink) showPasswordLink(values.displayName, passwordLink);
    },
  });
}
