import { Anchor, Badge, Button, Group, List, Stack, Text, UnstyledButton } from "@mantine/core";
import { Link } from "react-router";
import { act } from "@/api/actions";
import { api, useApi, type Schemas } from "@/api/client";
import { DataTable } from "@/components/DataTable";
import { openDialog } from "@/components/dialogs";
import { PAGE_SIZE, Pages, useList } from "@/components/List";
import { Markdown } from "@/components/Markdown";
import { describePlace, passageAddress } from "@/components/passages";
import { Loaded } from "@/components/states";
import { Details, Named, Status, Time } from "@/components/values";
import { following, isUnderWay, SUITE, type At, type Run } from "./api";
import { Expected, RunScores, RunState } from "./scores";

type Result = Schemas["ResultView"];

export function Report({ path }: { path: At & { runId: string } }) {
  const { query: paging, change } = useList();
  const params = { path };
  const options = following((run: Run) => [run]);
  const explain = (result: Result) =>
    openDialog(
      "Result",
      (close) => <Explanation projectId={path.projectId} result={result} close={close} />,
      "lg",
    );
  return (
    <Loaded query={useApi("get", `${SUITE}/runs/{runId}`, { params }, options)}>
      {(run) => (
        <Stack>
          <Group gap="xs">
            <RunState run={run} />
            <Text size="sm" c="dimmed" flex="1 1 12rem">
              <Time at={run.createdAt} />
              {run.startedBy && ` · as ${run.startedBy}`}
              {run.revision && ` · revision ${run.revision}`}
            </Text>
            {run.runUrl && (
              <Anchor href={run.runUrl} target="_blank" size="sm">
                Open in Dagster
              </Anchor>
            )}
            {isUnderWay(run) && (
              <Button
                size="xs"
                variant="default"
                onClick={() => act(api.POST(`${SUITE}/runs/{runId}/stop`, { params }))}
              >
                Stop
              </Button>
            )}
          </Group>
          <RunScores run={run} />
          <DataTable
            rows={run.results.slice(paging.offset, paging.offset + PAGE_SIZE)}
            keyOf={({ id }) => id}
            columns={[
              {
                title: "Question",
                cell: (row) => (
                  <Named
                    name={
                      <UnstyledButton fz="sm" onClick={() => explain(row)}>
                        {row.question}
                      </UnstyledButton>
                    }
                    note={row.sourceRef && <Expected of={row} />}
                  />
                ),
              },
              { title: "Search", cell: (row) => <Rank result={row} /> },
              { title: "Answer", cell: (row) => <Verdict result={row} /> },
            ]}
          />
          <Pages
            offset={paging.offset}
            total={run.results.length}
            onChange={(offset) => change({ offset: offset || null })}
          />
        </Stack>
      )}
    </Loaded>
  );
}

function Rank({ result: { done, sourceRef, rank, previousRank, worse } }: { result: Result }) {
  if (!done || !sourceRef) return "—";
  const isWorse = worse.includes("rank");
  return (
    <Badge color={!rank ? "red" : isWorse ? "yellow" : "green"} miw="max-content">
      {rank ? `Rank ${rank}` : "Not found"}
      {isWorse && `, was ${previousRank}`}
    </Badge>
  );
}

function Verdict({ result }: { result: Result }) {
  const { verdict, worse, answerWithheld, unsupported } = result;
  if (answerWithheld) return <Status value="hidden" />;
  if (verdict === "passed" && unsupported.length > 0) {
    return (
      <Badge color="yellow" miw="max-content">
        Passed, not all supported
      </Badge>
    );
  }
  if (!worse.includes("answer")) return verdict ? <Status value={verdict} /> : "—";
  return (
    <Badge color="red" miw="max-content">
      Failed, passed before
    </Badge>
  );
}

function Explanation(props: { projectId: string; result: Result; close: () => void }) {
  const { projectId, result, close } = props;
  const found = result.hits.map((hit, at) => (
    <List.Item key={at}>
      {hit ? (
        <Anchor component={Link} to={passageAddress(projectId, hit)} onClick={close} inherit>
          {[hit.name, describePlace(hit)].filter(Boolean).join(" · ")}
        </Anchor>
      ) : (
        "A source that you cannot open"
      )}
    </List.Item>
  ));
  return (
    <Details
      of={{
        Question: result.question,
        "Expected source": result.sourceRef && <Expected of={result} />,
        Found: found.length > 0 && (
          <List type="ordered" size="sm">
            {found}
          </List>
        ),
        "Must say": result.mustSay,
        Answer: result.answerWithheld
          ? "It drew on a source that you may not read."
          : result.answer && <Markdown text={result.answer} />,
        "Not found in the sources": result.unsupported.length > 0 && (
          <List size="sm">
            {result.unsupported.map((statement, at) => (
              <List.Item key={at}>{statement}</List.Item>
            ))}
          </List>
        ),
        Verdict: result.verdict && (
          <Stack gap={4} align="start">
            <Verdict result={result} />
            {result.reason}
          </Stack>
        ),
      }}
    />
  );
}
