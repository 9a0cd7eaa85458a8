import { Group } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { ChoiceFilter, TextFilter, useList } from "@/components/List";
import { useFolders } from "@/features/knowledge/actions";
import { choices } from "@/lib/format";

const TYPES: Record<string, string[]> = {
  pdf: ["pdf"],
  documents: ["docx", "doc", "odt", "rtf", "epub", "md", "markdown", "txt"],
  slides: ["pptx", "ppt", "odp"],
  spreadsheets: ["xlsx", "xlsm", "xls", "ods", "csv", "tsv"],
  mail: ["eml", "msg"],
  pictures: ["png", "jpg", "jpeg", "tif", "tiff"],
  web_pages: ["url", "html", "htm"],
};

const PERIODS = [7, 30, 365].map((days) => ({ value: `${days}`, label: `Last ${days} days` }));

/** The filters in the address, as fields of a search request. */
export function useFilters() {
  const { filters, filtered } = useList("type", "tag", "folder", "days");
  const { type, tag, folder, days } = filters;
  const fields: Omit<Schemas["SearchRequest"], "query"> = {
    types: type ? (TYPES[type] ?? [type]) : [],
    tags: tag ? [tag] : [],
    folder,
    updatedFrom: days && midnightAgo(Number(days)),
  };
  return { fields, filtered };
}

/** A whole day, so that the request stays the same from one render to the next. */
function midnightAgo(days: number) {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - days).toJSON();
}

export function Filters() {
  const folders = useFolders();
  return (
    <Group gap="xs">
      <ChoiceFilter name="type" label="Type" data={choices(Object.keys(TYPES))} />
      <ChoiceFilter name="days" label="Updated" data={PERIODS} />
      {folders.length > 0 && <ChoiceFilter name="folder" label="Folder" data={folders} />}
      <TextFilter name="tag" label="Tag" narrow />
    </Group>
  );
}
