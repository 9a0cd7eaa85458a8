/** Choosing roles and departments. Each input is left out for someone who may not list them. */
import { MultiSelect, Select, type MultiSelectProps, type SelectProps } from "@mantine/core";
import { useApi } from "@/api/client";
import { useSession } from "@/shell/session";

export function useRoleChoices() {
  const { data } = useApi("get", "/roles", {}, { enabled: useSession().can("sys:role:list") });
  return data?.map(({ id, name }) => ({ value: id, label: name }));
}

export function useDepartmentChoices() {
  const { data } = useApi(
    "get",
    "/departments",
    {},
    { enabled: useSession().can("sys:dept:list") },
  );
  return data?.map(({ id, path }) => ({ value: id, label: path }));
}

export function RolesInput(props: MultiSelectProps) {
  const data = useRoleChoices();
  return data && <MultiSelect label="Roles" searchable data={data} {...props} />;
}

export function DepartmentInput(props: SelectProps) {
  const data = useDepartmentChoices();
  return (
    data && (
      <Select label="Department" placeholder="None" searchable clearable data={data} {...props} />
    )
  );
}

export function DepartmentsInput(props: MultiSelectProps) {
  const data = useDepartmentChoices();
  return data && <MultiSelect label="Departments" searchable data={data} {...props} />;
}
