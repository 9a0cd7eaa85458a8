import { Anchor, Stack, Text } from "@mantine/core";
import { Link } from "react-router";
import { Copyable } from "@/components/Copyable";
import { Section } from "@/components/Page";
import { Details } from "@/components/values";
import type { AgentProps } from "./api";

export default function ConnectTab({ agent }: AgentProps) {
  const baseUrl = `${location.origin}/v1`;
  const model = agent.published ? agent.model : `${agent.model}:draft`;
  const example = `from openai import OpenAI

client = OpenAI(base_url="${baseUrl}", api_key="YOUR_TOKEN")
answer = client.chat.completions.create(
    model="${model}",
    messages=[{"role": "user", "content": "What can you help me with?"}],
)
print(answer.choices[0].message.content)`;
  const key = (
    <Anchor component={Link} to="/account/tokens" inherit>
      One of your API tokens
    </Anchor>
  );
  return (
    <Section
      title="Use it from any OpenAI-compatible client"
      description="This agent’s editors can review those conversations too."
    >
      <Stack maw={820}>
        <Details
          of={{
            "Base URL": <Copyable text={baseUrl} />,
            Model: <Copyable text={model} />,
            "API key": key,
          }}
        />
        {!agent.published && (
          <Text size="sm" c="dimmed">
            Only editors can use the draft. Once it is published, the model is {agent.model}.
          </Text>
        )}
        <Copyable text={example} />
      </Stack>
    </Section>
  );
}
