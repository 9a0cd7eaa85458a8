import { Button, Checkbox, Group, NumberInput, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { MessageCircleQuestion, Plus, Sparkles, Upload } from "lucide-react";
import { api, dataOf, refresh, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { editAction } from "@/components/ActionMenu";
import { deleteAction, openForm } from "@/components/dialogs";
import { List, PAGED, useList } from "@/components/List";
import { PickFiles } from "@/components/PickFiles";
import { Empty, Failure } from "@/components/states";
import { Named } from "@/components/values";
import { addQuestions, editQuestion, tellAdded } from "./actions";
import { SUITE, type At, type Suite } from "./api";
import { SourceSelect } from "./inputs";
import { Expected } from "./scores";

export function Questions({ path, suite }: { path: At; suite: Suite }) {
  const list = useList();
  const changed = <Result,>(write: Promise<Result>) =>
    reported("test.suite.updated", suite.name, write);
  const importing = useMutation({
    mutationFn: (file: File) => {
      const form = new FormData();
      form.set("file", file);
      const upload = { body: { file: file.name }, bodySerializer: () => form };
      return dataOf(changed(api.POST(`${SUITE}/import`, { params: { path }, ...upload })));
    },
    onSuccess: (added) => {
      tellAdded(added);
      return refresh();
    },
  });
  return (
    <Stack gap="sm">
      <Group gap="xs">
        <Button variant="default" leftSection={<Plus />} onClick={() => editQuestion(path, suite)}>
          New question
        </Button>
        <PickFiles kind="file" onPick={([file]) => file && importing.mutate(file)}>
          {(pick) => (
            <Button
              variant="default"
              leftSection={<Upload />}
              loading={importing.isPending}
              onClick={pick}
            >
              Import
            </Button>
          )}
        </PickFiles>
        <Button variant="default" leftSection={<Sparkles />} onClick={() => draft(path)}>
          Draft questions
        </Button>
      </Group>
      {importing.error && <Failure error={importing.error} />}
      <List
        query={useApi("get", `${SUITE}/questions`, { params: { path, query: list.query } }, PAGED)}
        list={list}
        keyOf={({ id }) => id}
        nameOf={({ question }) => question}
        columns={[
          { title: "Question", cell: ({ question }) => <Named name={question} /> },
          { title: "Expected source", cell: (row) => <Expected of={row} /> },
          { title: "The answer must say", secondary: true, cell: ({ mustSay }) => mustSay || "—" },
        ]}
        actions={(row) => [
          editAction(() => editQuestion(path, suite, row)),
          deleteAction("this question", row.question, () => {
            const params = { path: { ...path, caseId: row.id } };
            return changed(api.DELETE(`${SUITE}/questions/{caseId}`, { params }));
          }),
        ]}
        empty={
          <Empty icon={MessageCircleQuestion} title="No questions yet">
            Type one, have some drafted from the knowledge, or import a CSV or xlsx file with the
            columns Question, Source, Page and Must say.
          </Empty>
        }
      />
    </Stack>
  );
}

function draft(path: At) {
  openForm({
    title: "Draft questions",
    initial: { count: 5, ref: null as string | null },
    fields: (field) => (
      <>
        <NumberInput label="How many" required min={1} max={20} {...field("count")} />
        <SourceSelect
          projectId={path.projectId}
          label="From"
          placeholder="Any source"
          {...field("ref")}
        />
      </>
    ),
    submitLabel: "Draft",
    submit: async ({ count, ref }) => {
      const body = { count, refs: ref ? [ref] : [] };
      review(path, await dataOf(api.POST(`${SUITE}/draft`, { params: { path }, body })));
    },
  });
}

function review(path: At, drafts: Schemas["ShownCase"][]) {
  openForm({
    title: "Drafted questions",
    size: "lg",
    initial: { kept: drafts.map((_, at) => String(at)) },
    fields: (field) => (
      <Checkbox.Group label="Keep those that a reader would really ask." {...field("kept")}>
        {drafts.map((each, at) => (
          <Checkbox
            key={at}
            mt="sm"
            value={String(at)}
            label={each.question}
            description={
              <Text span inherit>
                {each.mustSay} (<Expected of={each} />)
              </Text>
            }
          />
        ))}
      </Checkbox.Group>
    ),
    submitLabel: "Add",
    submit: async ({ kept }) => {
      const cases = drafts.filter((_, at) => kept.includes(String(at)));
      if (cases.length > 0) await addQuestions(path, { cases });
    },
  });
}
