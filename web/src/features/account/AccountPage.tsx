import { Button, PasswordInput, TextInput } from "@mantine/core";
import { LogOut } from "lucide-react";
import { act } from "@/api/actions";
import { api, byId, useApi } from "@/api/client";
import { openForm } from "@/components/dialogs";
import { Form } from "@/components/Form";
import { List } from "@/components/List";
import { Page, Section } from "@/components/Page";
import { Empty } from "@/components/states";
import { Named, Time } from "@/components/values";
import { describeClient } from "@/lib/format";
import { NewPassword } from "@/features/sign-in/Entrance";
import { useSession } from "@/shell/session";

const EMAIL_NOTES = {
  issuer: "Verified by single sign-on, and changed there.",
  administrator: "Verified by an administrator. If you change it, it is unverified again.",
  nobody: "Unverified. An administrator can verify it.",
};

export default function AccountPage() {
  const { username, displayName, email, emailVerifiedBy, hasPassword } = useSession().me.user;
  const passwordButton = (
    <Button variant="default" onClick={changePassword}>
      Change password
    </Button>
  );
  return (
    <Page
      title="Your account"
      description={`Signed in as ${username}.`}
      actions={hasPassword && passwordButton}
      width={780}
    >
      <Section title="Profile">
        <Form
          initial={{ displayName, email: email ?? "" }}
          fields={(field) => (
            <>
              <TextInput label="Name" required {...field("displayName")} />
              <TextInput
                label="Email"
                type="email"
                description={email && EMAIL_NOTES[emailVerifiedBy ?? "nobody"]}
                readOnly={emailVerifiedBy === "issuer"}
                {...field("email")}
              />
            </>
          )}
          submit={(values) => api.PUT("/me", { body: { ...values, email: values.email || null } })}
          done="Profile saved"
        />
      </Section>
      <Section title="Sessions" description="The browsers where you are signed in.">
        <List
          query={useApi("get", "/me/sessions")}
          empty={<Empty title="No sessions" />}
          keyOf={(session) => session.id}
          nameOf={(session) => `the session from ${session.address}`}
          columns={[
            {
              title: "From",
              cell: (session) => (
                <Named
                  name={session.current ? "This browser" : session.address}
                  note={describeClient(session.userAgent)}
                />
              ),
            },
            { title: "Signed in", width: 180, cell: (session) => <Time at={session.createdAt} /> },
          ]}
          actions={({ id, current }) => [
            !current && {
              label: "Sign out",
              icon: LogOut,
              run: () => act(api.DELETE("/me/sessions/{id}", byId(id))),
            },
          ]}
        />
      </Section>
    </Page>
  );
}

function changePassword() {
  openForm({
    title: "Change password",
    initial: { currentPassword: "", newPassword: "" },
    fields: (field) => (
      <>
        <PasswordInput
          label="Current password"
          autoComplete="current-password"
          required
          data-autofocus
          {...field("currentPassword")}
        />
        <NewPassword label="New password" {...field("newPassword")} />
      </>
    ),
    submit: (body) => api.PUT("/me/password", { body }),
    done: "Password changed",
  });
}
