import { Select } from "@mantine/core";
import { FlaskConical } from "lucide-react";
import { api, dataOf } from "@/api/client";
import type { Message } from "@/chat/transcript";
import { openForm } from "@/components/dialogs";
import { IconButton } from "@/components/IconButton";
import { notifyFailed } from "@/lib/notify";
import { useSession } from "@/shell/session";
import { addQuestions } from "./actions";
import { SUITES } from "./api";
import { QuestionFields, questionBody, questionValues } from "./inputs";

export default function SaveQuestion({ message }: { message: Pick<Message, "id"> }) {
  const { project } = useSession();
  if (!project || project.role === "viewer") return null;
  return (
    <IconButton
      size="md"
      icon={FlaskConical}
      label="Keep as a test question"
      onClick={() => offer(project.id, message.id).catch(notifyFailed)}
    />
  );
}

async function offer(projectId: string, message: string) {
  const path = { projectId };
  const [suites, suggested] = await Promise.all([
    dataOf(api.GET(SUITES, { params: { path } })),
    dataOf(api.GET(`${SUITES}/suggestion`, { params: { path, query: { message } } })),
  ]);
  if (!suites[0]) throw new Error("Create a suite under Test suites first.");
  openForm({
    title: "Keep as a test question",
    initial: { ...questionValues(suggested), suiteId: suites[0].id },
    fields: (field) => (
      <>
        <Select
          label="Suite"
          allowDeselect={false}
          data={suites.map(({ id, name }) => ({ value: id, label: name }))}
          {...field("suiteId")}
        />
        <QuestionFields projectId={projectId} field={field} sourceName={suggested.sourceName} />
      </>
    ),
    submit: ({ suiteId, ...values }) =>
      addQuestions({ projectId, suiteId }, { cases: [questionBody(values)], fromMessage: message }),
  });
}
