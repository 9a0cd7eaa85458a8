import {
  Anchor,
  Badge,
  Box,
  Button,
  Group,
  Paper,
  Spoiler,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { Search, SearchX } from "lucide-react";
import { Link } from "react-router";
import { useApi, type Schemas } from "@/api/client";
import { NoMatch, PAGED } from "@/components/List";
import { Page } from "@/components/Page";
import { describePlace, passageAddress, PassageText } from "@/components/passages";
import { Empty, Loaded } from "@/components/states";
import { count } from "@/lib/format";
import { useUrlState } from "@/lib/useUrlState";
import { useProject } from "@/shell/session";
import { Filters, useFilters } from "./filters";

const [STEP, MOST] = [10, 100];

export default function SearchPage() {
  const [params, change] = useUrlState();
  const query = params.get("q") ?? "";
  const topK = Number(params.get("top")) || STEP;
  const { projectId } = useProject();
  const { fields, filtered } = useFilters();
  const search = useApi(
    "post",
    "/project/{projectId}/search",
    { params: { path: { projectId } }, body: { query, topK, ...fields } },
    { ...PAGED, enabled: query !== "" },
  );

  return (
    <Page
      title="Search"
      description="Find passages by their words and by their meaning."
      width={860}
    >
      <Group
        component="form"
        role="search"
        gap="xs"
        onSubmit={(event) => {
          event.preventDefault();
          const typed = new FormData(event.target as HTMLFormElement).get("q");
          change({ q: String(typed).trim(), top: null }, { replace: false });
        }}
      >
        <TextInput
          key={query}
          name="q"
          type="search"
          size="md"
          flex={1}
          autoFocus
          aria-label="Search"
          placeholder="A question, or a few words"
          leftSection={<Search />}
          defaultValue={query}
        />
        <Button type="submit" size="md" fz="sm" loading={search.isPlaceholderData && query !== ""}>
          Search
        </Button>
      </Group>
      <Filters />
      {query ? (
        <Loaded query={search}>
          {({ hits, unread }) => (
            <Stack gap="sm">
              {unread?.map(({ ref, name, reason }) => (
                <Text key={ref} size="sm" c="dimmed">
                  {name} could not be read: {reason}
                </Text>
              ))}
              {hits.length === 0 && filtered ? <NoMatch /> : <Hits hits={hits} />}
              {hits.length === topK && topK < MOST && (
                <Button variant="default" mx="auto" onClick={() => change({ top: topK + STEP })}>
                  Show more
                </Button>
              )}
            </Stack>
          )}
        </Loaded>
      ) : (
        <Empty icon={Search} title="Search this project's knowledge">
          Each result opens its source with the passage highlighted.
        </Empty>
      )}
    </Page>
  );
}

function Hits({ hits }: { hits: Schemas["SearchHit"][] }) {
  if (hits.length === 0) {
    const toKnowledge = (
      <Button component={Link} to="/knowledge" variant="default">
        See the sources
      </Button>
    );
    return (
      <Empty icon={SearchX} title="Nothing found" action={toKnowledge}>
        Try other words, or check that the document has been added.
      </Empty>
    );
  }
  return (
    <>
      <Text size="sm" c="dimmed" role="status">
        {count(hits.length, "passage")}, best first
      </Text>
      {hits.map(({ text, score, metadata }) => (
        <Paper
          key={`${metadata.knowledgeRef} ${metadata.position}`}
          component="article"
          withBorder
          p="md"
        >
          <Group wrap="nowrap" align="start" mb={6}>
            <Box flex={1} miw={0} style={{ overflowWrap: "anywhere" }}>
              <Anchor
                component={Link}
                to={passageAddress(metadata.projectRef, metadata)}
                size="sm"
                fw={600}
              >
                {metadata.name}
              </Anchor>
              <Text size="xs" c="dimmed">
                {describePlace(metadata)}
              </Text>
            </Box>
            <Badge color="gray">Score {score.toFixed(2)}</Badge>
          </Group>
          <Spoiler
            maxHeight={136}
            showLabel="Show all"
            hideLabel="Show less"
            styles={{ control: { fontSize: 12 } }}
          >
            <PassageText text={text} section={metadata.section} />
          </Spoiler>
        </Paper>
      ))}
    </>
  );
}
