import { Button } from "@mantine/core";
import { Download, Trash2, Upload } from "lucide-react";
import { useNavigate, useParams } from "react-router";
import { API, useApi, type Schemas } from "@/api/client";
import { IconButton } from "@/components/IconButton";
import { Page } from "@/components/Page";
import { PageTabs } from "@/components/PageTabs";
import { PickFiles } from "@/components/PickFiles";
import { Loaded } from "@/components/states";
import { deleteSources } from "@/features/knowledge/actions";
import { describeSize } from "@/features/knowledge/describe";
import { FOLLOWS_INGESTIONS } from "@/features/knowledge/progress";
import { replaceFile } from "@/features/knowledge/uploads";
import { useUrlState } from "@/lib/useUrlState";
import { features } from "@/shell/features";
import { withQuery } from "@/shell/places";
import { useProject } from "@/shell/session";
import { Slot } from "@/shell/Slot";

type Props = { source: Schemas["SourceView"] };

const TABS = features
  .flatMap((feature) => feature.sourceTabs ?? [])
  .sort((a, b) => a.order - b.order);

export default function SourcePage() {
  const { projectId, canEdit } = useProject();
  const ref = useParams().ref!;
  const query = useApi(
    "get",
    "/project/{projectId}/knowledgeSpecification/{ref}",
    {
      params: { path: { projectId, ref } },
    },
    FOLLOWS_INGESTIONS,
  );
  const source = query.error ? undefined : query.data;
  return (
    <Page
      title={source?.name ?? "Source"}
      description={
        source &&
        [source.url ?? (source.folder !== "/" && source.folder), describeSize(source)]
          .filter(Boolean)
          .join(" · ")
      }
      back={{ to: "/knowledge", label: "Knowledge" }}
      actions={source && <Actions source={source} canEdit={canEdit} />}
      width={1400}
    >
      <Loaded query={query}>{(loaded) => <SourceTabs key={ref} source={loaded} />}</Loaded>
    </Page>
  );
}

function Actions({ source, canEdit }: Props & { canEdit: boolean }) {
  const { projectId } = useProject();
  const navigate = useNavigate();
  const revision = useUrlState()[0].get("revision");
  const original = withQuery(`${API}/project/${projectId}/knowledge/${source.ref}/original`, {
    revision,
  });
  return (
    <>
      <Slot name="sourceActions" source={source} />
      {source.revision > 0 && !source.live && (
        <Button component="a" href={original} download variant="default" leftSection={<Download />}>
          Download
        </Button>
      )}
      {canEdit && source.type === "file" && (
        <PickFiles kind="file" onPick={([file]) => file && replaceFile(projectId, source, file)}>
          {(open) => (
            <Button variant="default" leftSection={<Upload />} onClick={open}>
              Replace
            </Button>
          )}
        </PickFiles>
      )}
      {canEdit && (
        <IconButton
          icon={Trash2}
          label="Delete"
          variant="default"
          size={36}
          onClick={() =>
            deleteSources(projectId, [source.ref], source.name, () =>
              navigate("/knowledge", { flushSync: true }),
            )
          }
        />
      )}
    </>
  );
}

function SourceTabs({ source }: Props) {
  const tabs = TABS.filter((tab) => tab.when?.(source) ?? true);
  return (
    <>
      <Slot name="sourceNotices" source={source} />
      <PageTabs tabs={tabs} given={{ source }} />
    </>
  );
}
