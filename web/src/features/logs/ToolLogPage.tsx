import { Info, Wrench } from "lucide-react";
import { useApi, type Schemas } from "@/api/client";
import { openDialog } from "@/components/dialogs";
import { ChoiceFilter, List, PAGED, TextFilter, useList } from "@/components/List";
import { Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Details, Json, Named, Status, Time } from "@/components/values";
import { choices, duration } from "@/lib/format";
import { TIME } from "./shared";

type Filters = { tool: string; username: string; channel: string; status: Schemas["CallOutcome"] };

const OUTCOMES: Schemas["CallOutcome"][] = ["success", "failed", "denied", "pending", "canceled"];

export default function ToolLogPage() {
  const list = useList<Filters>("tool", "username", "channel", "status");
  return (
    <Page title="Tool log" description="Every tool call that the assistant made or was refused.">
      <List
        query={useApi("get", "/ai/tool-logs", { params: { query: list.query } }, PAGED)}
        list={list}
        toolbar={
          <>
            <TextFilter name="tool" label="Filter by tool" />
            <TextFilter name="username" label="User" narrow />
            <TextFilter name="channel" label="Channel" narrow />
            <ChoiceFilter name="status" label="Outcome" data={choices(OUTCOMES)} />
          </>
        }
        empty={<Empty icon={Wrench} title="No tool has been called yet" />}
        keyOf={(entry) => entry.id}
        nameOf={(entry) => entry.tool}
        columns={[
          {
            title: "Tool",
            cell: (entry) => <Named name={entry.tool} note={entry.error ?? entry.summary} />,
          },
          {
            title: "User",
            secondary: true,
            cell: (entry) => <Named name={entry.username} note={entry.channel} />,
          },
          TIME,
          {
            title: "Took",
            secondary: true,
            width: 80,
            cell: (entry) => duration(entry.durationMs),
          },
          { title: "Outcome", width: 100, cell: (entry) => <Status value={entry.status} /> },
        ]}
        actions={(entry) => [{ label: "Details", icon: Info, run: () => show(entry) }]}
      />
    </Page>
  );
}

function show(entry: Schemas["ToolLogEntry"]) {
  const details = {
    Time: <Time at={entry.createdAt} />,
    User: entry.username,
    Channel: entry.channel,
    Permission: entry.permission,
    Arguments: <Json value={entry.arguments} />,
    Result: entry.summary,
    Error: entry.error,
  };
  openDialog(entry.tool, () => <Details of={details} />, "lg");
}
