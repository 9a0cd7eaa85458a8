import {
  Button,
  NumberInput,
  Radio,
  Stack,
  TextInput,
  Title,
  type RadioGroupProps,
} from "@mantine/core";
import { api, dataOf, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { editAction } from "@/components/ActionMenu";
import { DataTable } from "@/components/DataTable";
import { deleteAction, openForm, showSecret } from "@/components/dialogs";
import { List, TextFilter, useList } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named, Status, Time } from "@/components/values";
import { DepartmentInput } from "@/features/users/inputs";
import { humanize } from "@/lib/format";
import { useProject, useSession } from "@/shell/session";

type Role = Schemas["ProjectRole"];

const MEMBER = "/project/{projectId}/members/{id}";
const ROLES: Record<Role, string> = {
  viewer: "Searches, reads and asks.",
  editor: "Also adds and changes knowledge.",
  owner: "Also manages the project and its members.",
};

export default function MembersPage() {
  const { projectId, isOwner } = useProject();
  const { project, can } = useSession();
  const list = useList("q");
  const members = useApi("get", "/project/{projectId}/members", {
    params: { path: { projectId } },
  });
  const actions = (
    <>
      <Button variant="default" onClick={() => addMember(projectId)}>
        Add a user
      </Button>
      <AddButton label="Invite" onClick={() => invite(projectId, can("sys:user:add"))} />
    </>
  );
  return (
    <Page
      title="Members"
      description={`The people in ${project?.name}.`}
      actions={isOwner && actions}
    >
      <List
        query={{ ...members, data: members.data && pageOf(members.data, list.query) }}
        list={list}
        toolbar={<TextFilter name="q" label="Filter by name" />}
        empty={<Empty title="No members">Invite someone with a link.</Empty>}
        keyOf={(member) => member.userId}
        nameOf={(member) => member.displayName}
        columns={[
          {
            title: "Name",
            cell: ({ displayName, username, enabled, mapped }) => (
              <Named
                name={displayName}
                note={[username, !enabled && "disabled", mapped && "through single sign-on"]
                  .filter(Boolean)
                  .join(" · ")}
              />
            ),
          },
          { title: "Role", width: 110, cell: (member) => <Status value={member.role} /> },
        ]}
        actions={({ userId: id, displayName: name, role }) => {
          const params = { path: { projectId, id } };
          const changeRole = () =>
            openForm({
              title: name,
              initial: { role },
              fields: (field) => <RoleInput {...field("role")} />,
              submit: (body) => reported("member.updated", name, api.PUT(MEMBER, { params, body })),
            });
          const remove = () => reported("member.deleted", name, api.DELETE(MEMBER, { params }));
          return isOwner
            ? [
                editAction(changeRole),
                deleteAction(name, "They lose access to this project.", remove, "Remove"),
              ]
            : [];
        }}
      />
      {isOwner && <Invitations projectId={projectId} />}
    </Page>
  );
}

/** The server sends every member, and drawing thousands is slow. */
function pageOf(
  members: Schemas["MemberView"][],
  { q = "", offset, limit }: { q?: string; offset: number; limit: number },
) {
  const matches = members.filter(({ displayName, username }) =>
    `${displayName} ${username}`.toLowerCase().includes(q.toLowerCase()),
  );
  return { items: matches.slice(offset, offset + limit), total: matches.length };
}

function Invitations({ projectId }: { projectId: string }) {
  const { data } = useApi("get", "/project/{projectId}/invitations", {
    params: { path: { projectId } },
  });
  if (!data?.length) return null;
  const nameOf = ({ note }: Schemas["InvitationView"]) => note || "Invitation";
  const withdraw = (id: string) =>
    api.DELETE("/project/{projectId}/invitations/{id}", { params: { path: { projectId, id } } });
  return (
    <>
      <Title order={2} mt="md">
        Open invitations
      </Title>
      <DataTable
        rows={data}
        keyOf={(invitation) => invitation.id}
        nameOf={nameOf}
        columns={[
          { title: "For", cell: (invitation) => <Named name={nameOf(invitation)} /> },
          {
            title: "Expires",
            secondary: true,
            cell: (invitation) => <Time at={invitation.expiresAt} />,
          },
          { title: "Role", width: 110, cell: (invitation) => <Status value={invitation.role} /> },
        ]}
        actions={({ id }) => [
          deleteAction(
            "this invitation",
            "Its link stops working.",
            () => withdraw(id),
            "Withdraw",
          ),
        ]}
      />
    </>
  );
}

function RoleInput(props: Omit<RadioGroupProps, "children">) {
  return (
    <Radio.Group label="Role" {...props}>
      <Stack gap="xs" mt={6}>
        {Object.entries(ROLES).map(([role, description]) => (
          <Radio key={role} value={role} label={humanize(role)} description={description} />
        ))}
      </Stack>
    </Radio.Group>
  );
}

function addMember(projectId: string) {
  openForm({
    title: "Add a user",
    initial: { username: "", role: "viewer" as Role },
    fields: (field) => (
      <>
        <TextInput
          label="Username"
          description="Of someone who already has an account."
          required
          data-autofocus
          {...field("username")}
        />
        <RoleInput {...field("role")} />
      </>
    ),
    submitLabel: "Add",
    submit: (body) =>
      reported(
        "member.created",
        body.username,
        api.POST("/project/{projectId}/members", { params: { path: { projectId } }, body }),
      ),
  });
}

function invite(projectId: string, mayPlace: boolean) {
  openForm({
    title: "Invite someone",
    initial: {
      note: "",
      role: "viewer" as Role,
      expiresInDays: 7,
      departmentId: null as string | null,
    },
    fields: (field) => (
      <>
        <TextInput
          label="Who is it for?"
          description="A note for you; no mail is sent."
          data-autofocus
          {...field("note")}
        />
        <RoleInput {...field("role")} />
        {mayPlace && <DepartmentInput {...field("departmentId")} />}
        <NumberInput
          label="Days until it expires"
          required
          min={1}
          allowDecimal={false}
          {...field("expiresInDays")}
        />
      </>
    ),
    submitLabel: "Create link",
    submit: async (body) => {
      const { url } = await dataOf(
        api.POST("/project/{projectId}/invitations", { params: { path: { projectId } }, body }),
      );
      showSecret(
        "Invitation link",
        "Send it to one person. It works once, and is not shown again.",
        url,
      );
    },
  });
}
