import { Alert, Code } from "@mantine/core";
import { api, dataOf, useApi } from "@/api/client";
import { reported } from "@/chat/changes";
import { ActionButton } from "@/components/ActionButton";
import { Copyable } from "@/components/Copyable";
import { showSecret } from "@/components/dialogs";
import { Page, Section } from "@/components/Page";
import { Loaded } from "@/components/states";
import { useSession } from "@/shell/session";
import { Credentials } from "./Credentials";
import { snippet } from "./snippet";

export default function McpPage() {
  const { can, project } = useSession();
  return (
    <Page title="MCP" description="Let editors and other systems use Citewell's tools.">
      <Loaded query={useApi("get", "/me/mcp")}>
        {(gateway) => {
          const url = project ? `${gateway.url}?project=${project.id}` : gateway.url;
          return (
            <>
              {!gateway.enabled && (
                <Alert color="yellow">
                  The gateway is off. It opens when the server is started with{" "}
                  <Code>CITEWELL_MCP_ENABLED=true</Code>.
                </Alert>
              )}
              <ConnectEditor url={url} />
              {can("ai:mcp:list") && <Credentials url={url} tools={gateway.tools} />}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function ConnectEditor({ url }: { url: string }) {
  const createToken = async () => {
    const body = { name: "MCP editor", expiresInDays: 90 };
    const { token } = await dataOf(
      reported("token.created", body.name, api.POST("/me/tokens", { body })),
    );
    const note = `Copy it now: it is not shown again. The token lasts ${body.expiresInDays} days.`;
    showSecret("Paste this into your editor", note, snippet(url, token));
  };
  return (
    <Section
      title="Connect your editor"
      description="Paste this into its MCP settings. With your API token, it can read what you can and change nothing."
      actions={<ActionButton run={createToken}>Fill in a new token</ActionButton>}
    >
      <Copyable text={snippet(url, "YOUR_API_TOKEN")} />
    </Section>
  );
}
