import { Alert, Anchor, Stack } from "@mantine/core";
import { FileText, History } from "lucide-react";
import type { Schemas } from "@/api/client";
import { Empty, Loaded } from "@/components/states";
import { PageView } from "./PageView";
import { TextView } from "./TextView";
import { useChunks, usePosition, type Reading } from "./useChunks";

export default function Content({ source }: { source: Schemas["SourceView"] }) {
  const { revision = source.revision, change } = usePosition();
  if (source.revision === 0 && !source.live) {
    return (
      <Empty icon={FileText} title="Not read yet">
        Its passages appear here once it has been processed.
      </Empty>
    );
  }
  return (
    <Stack gap="sm">
      {revision !== source.revision && (
        <Alert color="yellow" icon={<History />} p="sm">
          This is revision {revision}; the source has changed since.{" "}
          <Anchor
            component="button"
            inherit
            c="inherit"
            underline="always"
            onClick={() => change({ revision: null, chunk: null, page: null })}
          >
            Show the current one
          </Anchor>
        </Alert>
      )}
      <Revision key={revision} source={source} revision={revision} />
    </Stack>
  );
}

function Revision(reading: Reading) {
  const { page, chunk } = usePosition();
  // One chunk tells the format, and where the selected passage (or else the page) is.
  const probe = useChunks(
    reading,
    chunk === undefined ? { page, limit: 1 } : { offset: chunk, limit: 1 },
  );
  return (
    <Loaded query={probe}>
      {({ hasPageImages, pageCount, chunks: [first] }) =>
        hasPageImages ? (
          <PageView
            {...reading}
            pageCount={pageCount ?? 1}
            selected={chunk === undefined ? undefined : first}
          />
        ) : (
          <TextView {...reading} selected={chunk ?? (page && first?.metadata.position)} />
        )
      }
    </Loaded>
  );
}
