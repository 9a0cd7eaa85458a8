import { Anchor, Button, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { API, api, dataOf, useApi } from "@/api/client";
import { Form } from "@/components/Form";
import { Loaded } from "@/components/states";
import { withQuery } from "@/shell/places";
import { startAfresh } from "@/shell/session";
import { Credentials, Entrance, NewPassword, useLinkToken } from "./Entrance";

export default function JoinPage() {
  const token = useLinkToken();
  const offer = useApi("post", "/auth/join/inspect", { body: { token } });
  const [hasAccount, setHasAccount] = useState(false);
  return (
    <Entrance
      title={offer.data ? `Join ${offer.data.projectName}` : "Invitation"}
      description={offer.data && `${offer.data.invitedBy} has invited you as ${offer.data.role}.`}
    >
      <Loaded query={offer}>
        {() => (
          <>
            {hasAccount ? <Accept token={token} /> : <Register token={token} />}
            <Anchor component="button" size="sm" onClick={() => setHasAccount(!hasAccount)}>
              {hasAccount ? "Create an account instead" : "I already have an account"}
            </Anchor>
          </>
        )}
      </Loaded>
    </Entrance>
  );
}

function Register({ token }: { token: string }) {
  return (
    <Form
      initial={{ displayName: "", username: "", password: "" }}
      fields={(field) => (
        <>
          <TextInput
            label="Your name"
            autoComplete="name"
            required
            autoFocus
            {...field("displayName")}
          />
          <TextInput
            label="Username"
            autoComplete="username"
            autoCapitalize="none"
            required
            {...field("username")}
          />
          <NewPassword {...field("password")} />
        </>
      )}
      submit={(values) =>
        api.POST("/auth/join", { body: { token, ...values } }).then(() => startAfresh("/"))
      }
      submitLabel="Join"
      fullWidth
    />
  );
}

function Accept({ token }: { token: string }) {
  const me = useApi("get", "/me");
  const oidcLabel = useApi("get", "/auth/options").data?.oidcLabel;
  const submit = async (credentials: { username: string; password: string }) => {
    if (!me.data) await api.POST("/auth/sign-in", { body: credentials });
    const project = await dataOf(api.POST("/me/invitations", { body: { token } }));
    await startAfresh(withQuery("/knowledge", { project: project.id }));
  };
  return (
    <>
      {/* In another tab, so that this one keeps the link; it notices on getting the focus back. */}
      {oidcLabel && !me.data && (
        <Button component="a" href={`${API}/auth/oidc/start`} target="_blank" variant="default">
          Sign in with {oidcLabel}, then come back
        </Button>
      )}
      <Form
        initial={{ username: "", password: "" }}
        fields={(field) =>
          me.data ? (
            <Text size="sm">You are signed in as {me.data.user.username}.</Text>
          ) : (
            <Credentials field={field} />
          )
        }
        submit={submit}
        submitLabel="Join"
        fullWidth
      />
    </>
  );
}
