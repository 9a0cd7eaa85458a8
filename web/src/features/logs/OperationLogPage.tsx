import { Info, ScrollText } from "lucide-react";
import { useApi, type Schemas } from "@/api/client";
import { openDialog } from "@/components/dialogs";
import { List, PAGED } from "@/components/List";
import { Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Details, Json, Named, Time } from "@/components/values";
import { duration, humanize } from "@/lib/format";
import { LogFilters, OUTCOME, TIME, useLog } from "./shared";

export default function OperationLogPage() {
  const list = useLog();
  return (
    <Page title="Operation log" description="Every change asked of the API, with secrets left out.">
      <List
        query={useApi("get", "/logs/operations", { params: { query: list.query } }, PAGED)}
        list={list}
        toolbar={<LogFilters />}
        empty={<Empty icon={ScrollText} title="Nothing has been changed yet" />}
        keyOf={(entry) => String(entry.id)}
        nameOf={(entry) => humanize(entry.operation)}
        columns={[
          {
            title: "Operation",
            cell: (entry) => (
              <Named name={humanize(entry.operation)} note={`${entry.method} ${entry.path}`} />
            ),
          },
          { title: "User", secondary: true, cell: (entry) => entry.username },
          TIME,
          OUTCOME,
        ]}
        actions={(entry) => [{ label: "Details", icon: Info, run: () => show(entry) }]}
      />
    </Page>
  );
}

function show(entry: Schemas["OperationView"]) {
  const details = {
    Time: <Time at={entry.createdAt} />,
    User: entry.username,
    From: entry.address,
    Request: `${entry.method} ${entry.path}`,
    Status: entry.status,
    Duration: duration(entry.durationMs),
    Arguments: <Json value={entry.arguments} />,
  };
  openDialog(humanize(entry.operation), () => <Details of={details} />, "lg");
}
