import { Alert, Anchor, Button, Group } from "@mantine/core";
import { MessageSquareQuote, Plug } from "lucide-react";
import { Link } from "react-router";
import { ChatView } from "@/chat/ChatView";
import { OnOpenCitation } from "@/chat/citations";
import { Empty } from "@/components/states";
import { NoProject } from "@/shell/ProjectSwitcher";
import { useSession } from "@/shell/session";
import { assistant, makeRoomForCitation } from "./assistant";

const SUGGESTIONS = ["What do my documents cover?", "What can you do for me?"];

export default function AssistantView() {
  const { me, project } = useSession();
  const ask = (draft: string) => {
    assistant.set({ draft });
    assistant.send();
  };
  const suggestions = (
    <Group gap="xs" justify="center">
      {SUGGESTIONS.map((text) => (
        <Button
          key={text}
          variant="default"
          size="xs"
          radius="xl"
          fw={500}
          onClick={() => ask(text)}
        >
          {text}
        </Button>
      ))}
    </Group>
  );
  const welcome = (
    <Empty
      icon={MessageSquareQuote}
      title="Ask about your documents"
      action={me.providerConfigured && suggestions}
    >
      Answers cite the page they come from. The assistant can also make changes for you, and asks
      before each one.
    </Empty>
  );
  return (
    <OnOpenCitation value={makeRoomForCitation}>
      <ChatView
        chat={assistant}
        welcome={project ? welcome : <NoProject />}
        notice={!me.providerConfigured && <NoProvider />}
      />
    </OnOpenCitation>
  );
}

function NoProvider() {
  const link = (to: string, text: string) => (
    <Anchor component={Link} to={to} inherit c="inherit" fw={600} underline="always">
      {text}
    </Anchor>
  );
  return (
    <Alert color="yellow" icon={<Plug />} p="sm">
      Without a model, Chat quotes the best passages.{" "}
      {useSession().can("ai:provider:edit")
        ? link("/ai/provider", "Connect a provider")
        : "Ask an administrator to connect one"}{" "}
      to get written answers.
    </Alert>
  );
}
