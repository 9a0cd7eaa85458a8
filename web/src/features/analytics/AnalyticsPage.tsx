import { Button, Checkbox, Group, Menu, Paper, Select } from "@mantine/core";
import { ChartColumn, Download } from "lucide-react";
import { API, useApi, type Schemas } from "@/api/client";
import { ChoiceFilter, PAGED } from "@/components/List";
import { Page } from "@/components/Page";
import { Empty, Loaded } from "@/components/states";
import { useUrlState } from "@/lib/useUrlState";
import { Citations } from "./Citations";
import { Evaluations } from "./Evaluations";
import { useSelection } from "./selection";
import { Charts, Totals } from "./Usage";

const PERIODS = [7, 30, 90, 365].map((days) => ({ value: `${days}`, label: `Last ${days} days` }));

const TABLES: Record<Schemas["Sheet"], string> = {
  totals: "Totals",
  activity: "Activity",
  evaluations: "Evaluation results",
  "most-cited": "Most cited sources",
  "never-cited": "Never cited sources",
  "uncited-questions": "Answers that cited nothing",
};

export default function AnalyticsPage() {
  return (
    <Page
      title="Analytics"
      description="How this project's agents are used. Conversations that drew on a source you may not read are left out."
      actions={<Export />}
    >
      <Figures />
    </Page>
  );
}

function Figures() {
  const params = useSelection();
  const [, change] = useUrlState();
  const agents = useApi("get", "/project/{projectId}/agents", { params: { path: params.path } });
  const overview = useApi("get", "/project/{projectId}/analytics", { params }, PAGED);
  return (
    <>
      <Group gap="xs">
        <Select
          w={160}
          aria-label="Period"
          data={PERIODS}
          allowDeselect={false}
          value={`${params.query.days}`}
          onChange={(days) => change({ days })}
        />
        <ChoiceFilter
          name="agent"
          label="All agents"
          data={agents.data?.map(({ id, name }) => ({ value: id, label: name })) ?? []}
        />
        <Checkbox
          ml="xs"
          label="Include trials of drafts"
          checked={params.query.trials}
          onChange={(event) => change({ trials: event.currentTarget.checked ? 1 : null })}
        />
      </Group>
      <Loaded query={overview}>
        {(figures) =>
          figures.totals.questions === 0 ? (
            <Paper withBorder>
              <Empty icon={ChartColumn} title="No conversations in this period">
                Figures appear once people talk to a published agent.
              </Empty>
            </Paper>
          ) : (
            <>
              <Totals totals={figures.totals} />
              <Charts overview={figures} />
              <Evaluations evaluations={figures.evaluations} />
              <Citations key={JSON.stringify(params)} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Export() {
  const { path, query } = useSelection();
  const item = (label: string, choice: object) => {
    const fields = Object.entries({ ...query, ...choice }).map(([name, is]) => [name, `${is}`]);
    const href = `${API}/project/${path.projectId}/analytics/export?${new URLSearchParams(fields)}`;
    return (
      <Menu.Item key={label} component="a" href={href}>
        {label}
      </Menu.Item>
    );
  };
  return (
    <Menu>
      <Menu.Target>
        <Button variant="default" leftSection={<Download />}>
          Export
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {item("Everything, as xlsx", { format: "xlsx" })}
        <Menu.Divider />
        {Object.entries(TABLES).map(([table, label]) =>
          item(`${label}, as CSV`, { format: "csv", table }),
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
