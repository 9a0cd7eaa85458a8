import { Group, Pagination, Progress, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import { useApi, type Schemas } from "@/api/client";
import { DataTable, type Column, type TableProps } from "@/components/DataTable";
import { PAGED } from "@/components/List";
import { Loaded, type Query } from "@/components/states";
import { Named, Time } from "@/components/values";
import { useSelection } from "./selection";

type Source = Schemas["SourceFigures"];

const ROWS = 10;
const NAME: Column<Source> = {
  title: "Source",
  cell: ({ name, ref }) => <Named name={name} to={`/knowledge/${ref}`} />,
};
const FOUND: Column<Source> = {
  title: "Found",
  width: 80,
  cell: (source) => source.retrieved.toLocaleString(),
};

function usePaging() {
  const { path, query } = useSelection();
  const [page, setPage] = useState(1);
  const params = { path, query: { ...query, offset: (page - 1) * ROWS, limit: ROWS } };
  return { options: { params }, page, setPage };
}

export function Citations() {
  const [most, never, uncited] = [usePaging(), usePaging(), usePaging()];
  const cited = useApi("get", "/project/{projectId}/analytics/most-cited", most.options, PAGED);
  const highest = cited.data?.items[0]?.cited ?? 1;
  const bar = (source: Source) => (
    <Group gap="xs" wrap="nowrap">
      <Progress aria-hidden w={56} color="brand.5" value={(100 * source.cited) / highest} />
      {source.cited.toLocaleString()}
    </Group>
  );
  return (
    <>
      <SimpleGrid type="container" cols={{ base: 1, "800px": 2 }}>
        <Listing
          title="Most cited sources"
          empty="No answer cited a source."
          paging={most}
          query={cited}
          keyOf={(source) => source.ref}
          columns={[NAME, { title: "Cited", width: 130, cell: bar }, FOUND]}
        />
        <Listing
          title="Never cited sources"
          empty="Every source was cited in this period."
          paging={never}
          query={useApi("get", "/project/{projectId}/analytics/never-cited", never.options, PAGED)}
          keyOf={(source) => source.ref}
          columns={[NAME, FOUND]}
        />
      </SimpleGrid>
      <Listing
        title="Questions whose answer cited nothing"
        empty="Every answer cited a source."
        paging={uncited}
        query={useApi(
          "get",
          "/project/{projectId}/analytics/uncited-questions",
          uncited.options,
          PAGED,
        )}
        keyOf={(row) => row.id}
        columns={[
          {
            title: "Question",
            cell: ({ question, agentId, conversationId }) => (
              <Named
                name={question.length > 200 ? `${question.slice(0, 200)}…` : question || "(A file)"}
                to={`/agents/${agentId}?tab=conversations&c=${conversationId}`}
              />
            ),
          },
          { title: "Agent", secondary: true, cell: (row) => row.agent },
          { title: "Asked", secondary: true, width: 190, cell: (row) => <Time at={row.askedAt} /> },
        ]}
      />
    </>
  );
}

interface ListingProps<Row> extends TableProps<Row> {
  title: string;
  empty: string;
  paging: ReturnType<typeof usePaging>;
  query: Query<{ items: Row[]; total: number }>;
}

function Listing<Row>({ title, empty, paging, query, ...table }: ListingProps<Row>) {
  return (
    <Stack component="section" aria-label={title} gap="xs" mt="sm" miw={0}>
      <Title order={2}>{title}</Title>
      <Loaded query={query}>
        {({ items, total }) =>
          total === 0 ? (
            <Text size="sm" c="dimmed">
              {empty}
            </Text>
          ) : (
            <>
              <DataTable rows={items} {...table} />
              <Pagination
                size="sm"
                hideWithOnePage
                total={Math.ceil(total / ROWS)}
                value={paging.page}
                onChange={paging.setPage}
                getControlProps={(control) => ({ "aria-label": `Go to ${control} page` })}
              />
            </>
          )
        }
      </Loaded>
    </Stack>
  );
}
