import { Alert, Button, Divider } from "@mantine/core";
import { useSearchParams } from "react-router";
import { API, api, useApi } from "@/api/client";
import { Form } from "@/components/Form";
import { Failure } from "@/components/states";
import { withQuery } from "@/shell/places";
import { startAfresh } from "@/shell/session";
import { Credentials, Entrance } from "./Entrance";

/** Only an address of this site, so that a crafted link cannot send anyone elsewhere. */
function ownAddress(next: string) {
  const url = URL.canParse(next, location.origin) ? new URL(next, location.origin) : undefined;
  return url?.origin === location.origin && !url.pathname.startsWith("//")
    ? url.pathname + url.search
    : "/";
}

export default function SignInPage() {
  const [params] = useSearchParams();
  const next = ownAddress(params.get("next") ?? "/");
  const options = useApi("get", "/auth/options").data;
  return (
    <Entrance title="Sign in">
      {params.has("error") && <Failure error={params.get("error")} />}
      {options?.setupNeeded && (
        <Alert title="First time here?">
          Open the set-up link that Citewell printed in the terminal when it started.
        </Alert>
      )}
      {options?.oidcLabel && (
        <>
          <Button
            component="a"
            href={withQuery(`${API}/auth/oidc/start`, { next })}
            variant="default"
          >
            Continue with {options.oidcLabel}
          </Button>
          <Divider label="or" />
        </>
      )}
      <Form
        initial={{ username: "", password: "" }}
        fields={(field) => <Credentials field={field} />}
        submit={(body) => api.POST("/auth/sign-in", { body }).then(() => startAfresh(next))}
        submitLabel="Sign in"
        fullWidth
      />
    </Entrance>
  );
}
