import { Alert, Anchor, Stack, Text } from "@mantine/core";
import { Link } from "react-router";
import { useApi } from "@/api/client";
import { Section } from "@/components/Page";
import { Loaded } from "@/components/states";
import { Time } from "@/components/values";
import type { SlotProps } from "@/shell/feature";
import { following, SUITES, type Run } from "./api";
import { RunScores, RunState } from "./scores";

/** What an approver learns of how the agent did. */
export default function LatestRun({ approval }: SlotProps["approvalEvidence"]) {
  const { projectId, agentId, revision } = approval;
  const params = { path: { projectId }, query: { agent: agentId, revision } };
  const options = following((run: Run | null) => [run]);
  const query = useApi("get", `${SUITES}/latest-run`, { params }, options);
  const latest = query.data;
  return (
    <Section
      title="Latest test run"
      actions={latest && <RunState run={latest} />}
      description={
        latest && (
          <>
            <Anchor
              component={Link}
              to={`/test-suites/${latest.suiteId}?tab=results&run=${latest.id}`}
              underline="always"
              inherit
            >
              {latest.suiteName}
            </Anchor>
            , <Time at={latest.createdAt} />
          </>
        )
      }
    >
      <Loaded query={query}>
        {(run) =>
          run ? (
            <Stack gap="sm">
              {run.revision !== revision && (
                <Alert color="yellow" p="sm">
                  Revision {revision} has not been tested. This run is of revision {run.revision}.
                </Alert>
              )}
              <RunScores run={run} />
            </Stack>
          ) : (
            <Text size="sm">No test suite has been run on this agent.</Text>
          )
        }
      </Loaded>
    </Section>
  );
}
