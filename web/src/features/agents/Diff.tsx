import { Stack, Text } from "@mantine/core";
import { useApi, type Schemas } from "@/api/client";
import { Loaded } from "@/components/states";
import { humanize } from "@/lib/format";
import classes from "./agents.module.css";
import { at, type AgentProps } from "./api";

const LINES = { same: "div", added: "ins", removed: "del" } as const;

export function Diff({ diff }: { diff: Schemas["RevisionDiff"] }) {
  if (diff.fields.length === 0) return <Text size="sm">Nothing differs.</Text>;
  return (
    <Stack gap="sm">
      {diff.fields.map(({ field, lines }) => (
        <div key={field}>
          <Text size="sm" fw={550} mb={4}>
            {humanize(field)}
          </Text>
          <div className={classes.diff}>
            {lines.map(({ kind, text }, index) => {
              const Line = LINES[kind];
              return <Line key={index}>{text}</Line>;
            })}
          </div>
        </div>
      ))}
    </Stack>
  );
}

/** With no `before`, it shows the whole revision. */
export function RevisionDiff({ agent, ...query }: AgentProps & { before?: number; after: number }) {
  const params = { ...at(agent).params, query };
  const diff = useApi("get", "/project/{projectId}/agents/{agentId}/diff", { params });
  return <Loaded query={diff}>{(loaded) => <Diff diff={loaded} />}</Loaded>;
}
