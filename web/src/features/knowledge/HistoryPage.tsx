import { Page } from "@/components/Page";
import Ingestions from "./Ingestions";
import { useWatchedIngestions } from "./progress";

export default function HistoryPage() {
  useWatchedIngestions();
  return (
    <Page title="Ingestion history" description="What became of every file.">
      <Ingestions />
    </Page>
  );
}
