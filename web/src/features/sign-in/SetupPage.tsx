import { Anchor, TextInput } from "@mantine/core";
import { Link } from "react-router";
import { api, dataOf, useApi } from "@/api/client";
import { Form } from "@/components/Form";
import { Loaded } from "@/components/states";
import { startAfresh } from "@/shell/session";
import { Entrance, NewPassword, useLinkToken } from "./Entrance";

/** The first administrator's link, and every later link to choose a password. */
export default function SetupPage() {
  const token = useLinkToken();
  const owner = useApi("post", "/auth/setup/inspect", { body: { token } });
  const first = useApi("get", "/auth/options").data?.setupNeeded;
  const submit = async ({ password }: { password: string }) => {
    const me = await dataOf(api.POST("/auth/setup", { body: { token, password } }));
    if (!first || !me.user.isSuperuser) return startAfresh("/");
    return startAfresh(me.providerConfigured ? "/knowledge" : "/welcome");
  };
  return (
    <Entrance
      title={first ? "Welcome to Citewell" : "Choose a password"}
      description={first && "Choose the administrator's password to begin."}
    >
      <Loaded query={owner}>
        {({ username }) => (
          <Form
            initial={{ password: "" }}
            fields={(field) => (
              <>
                <TextInput
                  label="Username"
                  value={username}
                  autoComplete="username"
                  variant="filled"
                  readOnly
                />
                <NewPassword autoFocus {...field("password")} />
              </>
            )}
            submit={submit}
            submitLabel="Continue"
            fullWidth
          />
        )}
      </Loaded>
      {owner.error && (
        <Anchor component={Link} to="/sign-in" size="sm">
          Sign in instead
        </Anchor>
      )}
    </Entrance>
  );
}
