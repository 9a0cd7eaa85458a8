import { Button, Code, Group, Textarea, TextInput } from "@mantine/core";
import { FolderKanban, Plus, UsersRound } from "lucide-react";
import { useNavigate } from "react-router";
import { api, byId, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { ActionMenu, editAction } from "@/components/ActionMenu";
import { DataTable } from "@/components/DataTable";
import { deleteAction, openForm } from "@/components/dialogs";
import { Page, Section } from "@/components/Page";
import { Empty, Loaded } from "@/components/states";
import { Named, Status } from "@/components/values";
import { useSession } from "@/shell/session";

type Account = Schemas["AccountView"];
type Project = Schemas["ProjectView"];

export default function ProjectsPage() {
  const newAccount = (
    <Button variant="default" leftSection={<Plus />} onClick={() => editAccount()}>
      New account
    </Button>
  );
  return (
    <Page
      title="Projects"
      description="Each project has its own knowledge and members. An account groups projects."
      actions={useSession().me.canCreateAccounts && newAccount}
    >
      <Loaded query={useApi("get", "/accounts")}>
        {(accounts) =>
          accounts.length > 0 ? (
            accounts.map((account) => <AccountSection key={account.id} account={account} />)
          ) : (
            <Empty icon={FolderKanban} title="You are in no project yet">
              Ask a project's owner to add you.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function AccountSection({ account }: { account: Account }) {
  const navigate = useNavigate();
  const projects = useSession().me.projects.filter((project) => project.accountId === account.id);
  const remove = () =>
    reported("account.deleted", account.name, api.DELETE("/accounts/{id}", byId(account.id)));
  const actions = (
    <Group gap="xs">
      {account.canCreateProjects && (
        <Button size="xs" leftSection={<Plus size={14} />} onClick={() => editProject(account)}>
          New project
        </Button>
      )}
      <ActionMenu
        name={`the account ${account.name}`}
        actions={
          account.canManage
            ? [
                editAction(() => editAccount(account)),
                deleteAction(
                  account.name,
                  "Only an account with no projects can be deleted.",
                  remove,
                ),
              ]
            : []
        }
      />
    </Group>
  );
  return (
    <Section
      title={account.name}
      actions={actions}
      description={projects.length === 0 && "No projects yet."}
    >
      {projects.length > 0 && (
        <DataTable
          rows={projects}
          keyOf={(project) => project.id}
          nameOf={(project) => project.name}
          columns={[
            {
              title: "Project",
              cell: ({ id, name, description }) => (
                <Named name={name} note={description} to={`/knowledge?project=${id}`} />
              ),
            },
            { title: "ID", secondary: true, cell: ({ id }) => <Code>{id}</Code> },
            { title: "Your role", width: 110, cell: (project) => <Status value={project.role} /> },
          ]}
          actions={(project) => [
            {
              label: "Members",
              icon: UsersRound,
              run: () => navigate(`/members?project=${project.id}`),
            },
            project.role === "owner" && editAction(() => editProject(account, project)),
            project.role === "owner" &&
              deleteAction(
                project.name,
                "Delete its sources first. Its trash is erased with it, and this cannot be undone.",
                () => deleteProject(project),
              ),
          ]}
        />
      )}
    </Section>
  );
}

function editAccount(account?: Account) {
  openForm({
    title: account ? "Edit account" : "New account",
    initial: { name: account?.name ?? "" },
    fields: (field) => <TextInput label="Name" required data-autofocus {...field("name")} />,
    submit: (body) =>
      account
        ? reported(
            "account.updated",
            body.name,
            api.PUT("/accounts/{id}", { ...byId(account.id), body }),
          )
        : reported("account.created", body.name, api.POST("/accounts", { body })),
  });
}

function editProject({ id: accountId }: Account, project?: Project) {
  openForm({
    title: project ? "Edit project" : "New project",
    initial: { name: project?.name ?? "", description: project?.description ?? "" },
    fields: (field) => (
      <>
        <TextInput label="Name" required data-autofocus {...field("name")} />
        <Textarea label="Description" autosize minRows={2} {...field("description")} />
      </>
    ),
    submit: (body) =>
      project
        ? reported(
            "project.updated",
            body.name,
            api.PUT("/project/{projectId}", { params: { path: { projectId: project.id } }, body }),
          )
        : reported(
            "project.created",
            body.name,
            api.POST("/projects", { body: { ...body, accountId } }),
          ),
  });
}

function deleteProject({ id: projectId, name }: Project) {
  return reported(
    "project.deleted",
    name,
    api.DELETE("/project/{projectId}", { params: { path: { projectId } } }),
  );
}
