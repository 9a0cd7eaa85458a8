import { Alert, Code, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { ActionButton } from "@/components/ActionButton";
import { Time } from "@/components/values";
import { useProject } from "@/shell/session";
import { PAGES, usePage, type Source } from "./pages";

const WORDING = {
  shrunk: { title: "This page has shrunk", accept: "Accept the change" },
  gone: { title: "This page is gone", accept: "Move to the trash" },
  failing: { title: "This page cannot be fetched", accept: "Keep it and stop checking" },
};

export default function Problem({ source }: { source: Source }) {
  if (!source.problem) return null;
  if (source.type === "url") return <Notice source={source} />;
  return (
    <Alert color="yellow" icon={<TriangleAlert />} title="This source is out of date">
      {source.problem}
    </Alert>
  );
}

function Notice({ source }: { source: Source }) {
  const { projectId, canEdit } = useProject();
  const navigate = useNavigate();
  const page = usePage(source).data;
  const kind = page?.problemKind;
  const accept = async () => {
    const { ref, name } = source;
    await api.POST(`${PAGES}/{ref}/accept`, { params: { path: { projectId, ref } } });
    reportChange("knowledge.updated", { ref, name });
    if (kind === "gone") await navigate("/trash");
  };
  if (!page || !kind) return null;
  return (
    <Alert color="yellow" icon={<TriangleAlert />} title={WORDING[kind].title}>
      <Stack gap="xs" align="start">
        <Text size="sm">
          {page.problem}{" "}
          {source.live
            ? "Searches go without it."
            : kind !== "shrunk" && "Its last good content is still searched."}
        </Text>
        {page.heldExcerpt && (
          <Code block w="100%" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
            {page.heldExcerpt}
          </Code>
        )}
        <Text size="sm">
          Since <Time at={page.problemSince} />
        </Text>
        {canEdit && (!source.live || kind === "gone") && (
          <ActionButton size="xs" run={accept}>
            {WORDING[kind].accept}
          </ActionButton>
        )}
      </Stack>
    </Alert>
  );
}
