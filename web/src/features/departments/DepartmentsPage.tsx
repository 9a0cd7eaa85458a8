import { Box, Select, TextInput, type SelectProps } from "@mantine/core";
import { Network, Plus } from "lucide-react";
import { useState } from "react";
import { api, byId, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { editAction, enableAction } from "@/components/ActionMenu";
import { deleteAction, openForm } from "@/components/dialogs";
import { List, PAGED } from "@/components/List";
import { AddButton, Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Enabled, Named } from "@/components/values";
import { DepartmentInput } from "@/features/users/inputs";
import { changedIn } from "@/lib/changedIn";
import { count } from "@/lib/format";
import { useSession } from "@/shell/session";

type Department = Schemas["DepartmentView"];

export default function DepartmentsPage() {
  const { me, can } = useSession();
  const query = useApi("get", "/departments");
  const depthOf = ({ parentId }: Department): number => {
    const parent = query.data?.find(({ id }) => id === parentId);
    return parent ? depthOf(parent) + 1 : 0;
  };
  return (
    <Page
      title="Departments"
      description="Restrict sources to a department, or limit a role to the people in it."
      actions={can("sys:dept:add") && <AddButton label="New department" onClick={edit} />}
    >
      <List
        query={query}
        empty={
          <Empty icon={Network} title="No departments yet">
            Add the top of your organisation first, then the parts below it.
          </Empty>
        }
        keyOf={(department) => department.id}
        nameOf={(department) => department.name}
        columns={[
          {
            title: "Name",
            cell: (department) => (
              <Box pl={depthOf(department) * 20}>
                <Named name={department.name} />
              </Box>
            ),
          },
          { title: "Leader", secondary: true, cell: (department) => department.leaderName },
          {
            title: "People",
            secondary: true,
            width: 100,
            cell: (department) => department.userCount,
          },
          {
            title: "Status",
            width: 100,
            cell: (department) => <Enabled enabled={department.enabled} />,
          },
        ]}
        actions={(department) => [
          can("sys:dept:edit") && editAction(() => edit(department)),
          can("sys:dept:add") && {
            label: "Add below",
            icon: Plus,
            run: () => edit(undefined, department.id),
          },
          can("sys:dept:edit") &&
            enableAction(
              department.enabled,
              (changes) => update(department, changes),
              lockOutWarning(department, query.data ?? [], me.user),
            ),
          can("sys:dept:del") &&
            deleteAction(department.name, "Only an empty department can be deleted.", () =>
              reported(
                "dept.deleted",
                department.name,
                api.DELETE("/departments/{id}", byId(department.id)),
              ),
            ),
        ]}
      />
    </Page>
  );
}

function lockOutWarning(department: Department, all: Department[], me: Schemas["UserView"]) {
  const withBelow = (top: Department): Department[] => [
    top,
    ...all.filter(({ parentId }) => parentId === top.id).flatMap(withBelow),
  ];
  const affected = withBelow(department);
  const users = affected.reduce((sum, { userCount }) => sum + userCount, 0);
  const includesMe = !me.isSuperuser && affected.some(({ id }) => id === me.departmentId);
  const sentences = [
    `It has ${count(users, "user")}, counting the departments below it.`,
    "All but superusers are locked out at once, and their tokens stop working.",
    includesMe && "You are one of them, so someone else would have to enable it again.",
  ];
  return { title: `Disable ${department.name}?`, message: sentences.filter(Boolean).join(" ") };
}

function update({ id, name }: Department, body: Schemas["DepartmentChanges"]) {
  return reported("dept.updated", name, api.PUT("/departments/{id}", { ...byId(id), body }));
}

function edit(department?: Department, parentId = department?.parentId ?? null) {
  const initial = {
    name: department?.name ?? "",
    parentId,
    leaderId: department?.leaderId ?? null,
  };
  openForm({
    title: department ? "Edit department" : "New department",
    initial,
    fields: (field) => (
      <>
        <TextInput label="Name" required data-autofocus {...field("name")} />
        <DepartmentInput label="Part of" {...field("parentId")} />
        <LeaderInput of={department} {...field("leaderId")} />
      </>
    ),
    submit: (body) =>
      department
        ? update(department, changedIn(body, initial))
        : reported("dept.created", body.name, api.POST("/departments", { body })),
  });
}

/** Searches on the server, since there may be more users than one page holds. */
function LeaderInput({ of, onChange, ...props }: SelectProps & { of?: Department }) {
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState(
    of?.leaderId ? [{ value: of.leaderId, label: of.leaderName ?? "" }] : [],
  );
  const enabled = useSession().can("sys:user:list");
  const { data } = useApi(
    "get",
    "/users",
    { params: { query: { search } } },
    { ...PAGED, enabled },
  );
  const others = (data?.items ?? [])
    .filter(({ id }) => id !== chosen[0]?.value)
    .map(({ id, displayName }) => ({ value: id, label: displayName }));
  return (
    <Select
      label="Leader"
      placeholder="Nobody"
      searchable
      clearable
      disabled={!enabled}
      data={[...chosen, ...others]}
      filter={({ options }) => options}
      onSearchChange={(text) => setSearch(text === chosen[0]?.label ? "" : text)}
      onChange={(value, option) => {
        setChosen(value ? [option] : []);
        onChange?.(value, option);
      }}
      {...props}
    />
  );
}
