import { NumberInput, Select, Textarea, type SelectProps } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { useApi, type Schemas } from "@/api/client";
import type { Field } from "@/components/Form";
import { PAGED } from "@/components/List";

type Choice = { value: string; label: string };

export function AgentSelect({ projectId, ...props }: SelectProps & { projectId: string }) {
  const agents = useApi("get", "/project/{projectId}/agents", { params: { path: { projectId } } });
  const data = agents.data?.map(({ id, name }) => ({ value: id, label: name }));
  return <Select label="Agent" clearable searchable data={data} {...props} />;
}

/** Searches on the server, since a project can have many thousands of sources. */
export function SourceSelect(
  props: SelectProps & { projectId: string; sourceName?: string | null },
) {
  const { projectId, sourceName, ...select } = props;
  const [chosen, setChosen] = useState<Choice | null>(
    select.value ? { value: select.value, label: sourceName ?? "A deleted source" } : null,
  );
  const [typed, setTyped] = useState("");
  const [q] = useDebouncedValue(typed === chosen?.label ? "" : typed, 200);
  const params = { path: { projectId }, query: { q, limit: 20 } };
  const found = useApi("get", "/project/{projectId}/knowledgeSpecifications", { params }, PAGED);
  const others = (found.data ?? [])
    .filter(({ ref }) => ref !== chosen?.value)
    .map((source) => ({ value: source.ref, label: source.name }));
  return (
    <Select
      clearable
      searchable
      nothingFoundMessage="No such source"
      {...select}
      data={chosen ? [chosen, ...others] : others}
      onSearchChange={setTyped}
      onChange={(value, option) => {
        setChosen(value ? option : null);
        select.onChange?.(value, option);
      }}
    />
  );
}

export function questionValues(shown?: Schemas["ShownCase"]) {
  return {
    question: shown?.question ?? "",
    sourceRef: shown?.sourceRef ?? null,
    page: (shown?.page ?? "") as number | "",
    mustSay: shown?.mustSay ?? "",
  };
}

type Values = ReturnType<typeof questionValues>;

export function questionBody({ question, sourceRef, page, mustSay }: Values) {
  return { question, sourceRef, page: page || null, mustSay };
}

export function QuestionFields(props: {
  projectId: string;
  field: Field<Values>;
  sourceName?: string | null;
}) {
  const { projectId, field, sourceName } = props;
  return (
    <>
      <Textarea label="Question" required autosize data-autofocus {...field("question")} />
      <SourceSelect
        projectId={projectId}
        sourceName={sourceName}
        label="Expected source"
        description="The search should find it."
        {...field("sourceRef")}
      />
      <NumberInput label="Page" placeholder="Any" min={1} allowDecimal={false} {...field("page")} />
      <Textarea
        label="The answer must say"
        description="In any words. A model judges the agent's answer by it."
        autosize
        minRows={2}
        {...field("mustSay")}
      />
    </>
  );
}
