import { LogIn } from "lucide-react";
import { useApi } from "@/api/client";
import { List, PAGED } from "@/components/List";
import { Page } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named } from "@/components/values";
import { describeClient } from "@/lib/format";
import { LogFilters, OUTCOME, TIME, useLog } from "./shared";

export default function LoginLogPage() {
  const list = useLog();
  return (
    <Page title="Login log" description="Every attempt to sign in.">
      <List
        query={useApi("get", "/logs/logins", { params: { query: list.query } }, PAGED)}
        list={list}
        toolbar={<LogFilters />}
        empty={<Empty icon={LogIn} title="Nobody has signed in yet" />}
        keyOf={(entry) => String(entry.id)}
        columns={[
          {
            title: "User",
            cell: (entry) => <Named name={entry.username} note={entry.message || entry.method} />,
          },
          {
            title: "From",
            secondary: true,
            width: 320,
            cell: (entry) => <Named name={entry.address} note={describeClient(entry.userAgent)} />,
          },
          { ...TIME, secondary: false },
          OUTCOME,
        ]}
      />
    </Page>
  );
}
