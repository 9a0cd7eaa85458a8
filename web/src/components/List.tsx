import { Group, Pagination, Paper, Select, Stack, Text, TextInput } from "@mantine/core";
import type { ComboboxData } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { Search, SearchX } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { useUrlState } from "@/lib/useUrlState";
import { DataTable, type TableProps } from "./DataTable";
import { Empty, Loaded, type Query } from "./states";

export const PAGE_SIZE = 50;

/** Query options for a paged list: the old rows stay until the new ones arrive. */
export const PAGED = { placeholderData: keepPreviousData };

/** A list's page and filters, kept in the address. `list.query` is the request's query. */
export function useList<Filters extends object = Record<string, string>>(
  ...names: (keyof Filters & string)[]
) {
  const [params, change] = useUrlState();
  const offset = Math.max(0, Number(params.get("offset")) || 0);
  const given = names.filter((name) => params.has(name)).map((name) => [name, params.get(name)]);
  const filters = Object.fromEntries(given) as Partial<Filters>;
  return {
    filters,
    query: { ...filters, offset, limit: PAGE_SIZE },
    filtered: given.length > 0,
    change,
  };
}

interface ListProps<Row> extends TableProps<Row> {
  query: Query<Row[] | { items: Row[]; total: number }>;
  /** From `useList`, if the server pages or filters. */
  list?: Pick<ReturnType<typeof useList>, "filtered" | "change"> & { query: { offset: number } };
  toolbar?: ReactNode;
  empty: ReactNode;
}

/** A table with its loading, error and empty states, filters and pages. */
export function List<Row>({ query, list, toolbar, empty, ...table }: ListProps<Row>) {
  const page = Array.isArray(query.data)
    ? { items: query.data, total: query.data.length }
    : query.data;
  const offset = list?.query.offset ?? 0;
  const pastTheEnd = offset > 0 && page?.items.length === 0;
  const change = list?.change;
  useEffect(() => {
    if (pastTheEnd) change?.({ offset: null });
  }, [pastTheEnd, change]);

  return (
    <Stack gap="sm">
      {toolbar && (list?.filtered || (page ? page.total > 0 : !query.error)) && (
        <Group gap="xs">{toolbar}</Group>
      )}
      <Loaded query={{ data: page, error: query.error, refetch: query.refetch }}>
        {({ items }) =>
          items.length > 0 ? (
            <DataTable rows={items} {...table} />
          ) : (
            <Paper withBorder>{list?.filtered ? <NoMatch /> : empty}</Paper>
          )
        }
      </Loaded>
      {list && page && (
        <Pages
          offset={offset}
          total={page.total}
          onChange={(to) => list.change({ offset: to || null })}
        />
      )}
    </Stack>
  );
}

export function NoMatch() {
  return (
    <Empty icon={SearchX} title="Nothing matches">
      Change or clear the filters.
    </Empty>
  );
}

export function Pages(props: {
  offset: number;
  total: number;
  onChange: (offset: number) => void;
}) {
  if (props.total <= PAGE_SIZE) return null;
  const [first, last, total] = [
    props.offset + 1,
    Math.min(props.offset + PAGE_SIZE, props.total),
    props.total,
  ];
  return (
    <Group justify="space-between">
      <Text size="sm" c="dimmed">
        {first.toLocaleString()}–{last.toLocaleString()} of {total.toLocaleString()}
      </Text>
      <Pagination
        size="sm"
        total={Math.ceil(total / PAGE_SIZE)}
        value={Math.floor(props.offset / PAGE_SIZE) + 1}
        onChange={(number) => props.onChange((number - 1) * PAGE_SIZE)}
        getControlProps={(control) => ({ "aria-label": `Go to ${control} page` })}
      />
    </Group>
  );
}

/** A toolbar field for the filter `name` of `useList`. */
export function TextFilter({
  name,
  label,
  narrow,
}: {
  name: string;
  label: string;
  narrow?: boolean;
}) {
  const [params, change] = useUrlState();
  const [typed, setTyped] = useState<string | null>(null);
  const apply = useDebouncedCallback(
    (text: string) => change({ [name]: text.trim(), offset: null }),
    200,
  );
  return (
    <TextInput
      type="search"
      flex={narrow ? "0 1 10rem" : "1 1 12rem"}
      maw={360}
      aria-label={label}
      placeholder={label}
      leftSection={<Search />}
      value={typed ?? params.get(name) ?? ""}
      onChange={({ currentTarget: { value } }) => {
        setTyped(value);
        apply(value);
      }}
      onBlur={() => {
        apply.flush();
        setTyped(null);
      }}
    />
  );
}

export function ChoiceFilter(props: { name: string; label: string; data: ComboboxData }) {
  const [params, change] = useUrlState();
  return (
    <Select
      w={160}
      clearable
      searchable
      limit={200}
      comboboxProps={{ width: 260, position: "bottom-start" }}
      aria-label={props.label}
      placeholder={props.label}
      data={props.data}
      value={params.get(props.name)}
      onChange={(value) => change({ [props.name]: value, offset: null })}
    />
  );
}
