import { Button, Checkbox, Group, Stack, TextInput } from "@mantine/core";
import { api, dataOf } from "@/api/client";
import { reported } from "@/chat/changes";
import { editAction, enableAction } from "@/components/ActionMenu";
import { deleteAction, openForm } from "@/components/dialogs";
import type { FormProps } from "@/components/Form";
import { changedIn } from "@/lib/changedIn";
import { at, check, EVENTS, save, type Integration } from "./api";

type Kind = Integration["kind"];

const BLANK = {
  name: "",
  url: "",
  secret: "",
  secretHeader: "",
  events: Object.keys(EVENTS) as Integration["events"],
  includeText: false,
};

/** Made in the browser, so that the server never has to send a secret. */
function newSigningSecret() {
  return `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;
}

type Values = typeof BLANK & { removeSecret?: boolean };

function fieldsOf(kind: Kind, mask?: string | null): FormProps<Values>["fields"] {
  const kept = mask && `Leave empty to keep ${mask}. A new address needs it again.`;
  return (field, form) => (
    <>
      <TextInput label="Name" required data-autofocus {...field("name")} />
      <TextInput label="Address" required placeholder="https://" {...field("url")} />
      {kind === "mcp" ? (
        <>
          <TextInput
            label="Token"
            type="password"
            autoComplete="new-password"
            description={kept || "If the server needs one."}
            disabled={form.values.removeSecret}
            {...field("secret")}
          />
          {mask && <Checkbox label="Remove the saved token" {...field("removeSecret")} />}
          <TextInput
            label="Header"
            description="If the server wants the token in a header of its own, such as X-Api-Key."
            placeholder="Authorization: Bearer"
            {...field("secretHeader")}
          />
        </>
      ) : (
        <>
          <Group align="end" gap="xs">
            <TextInput
              flex={1}
              label="Signing secret"
              required={!mask}
              autoComplete="off"
              placeholder="whsec_…"
              description={kept || "Copy it to the receiver now: it is not shown again."}
              disabled={form.values.removeSecret}
              {...field("secret")}
            />
            <Button
              variant="default"
              disabled={form.values.removeSecret}
              onClick={() => form.setValues({ secret: newSigningSecret() })}
            >
              Generate
            </Button>
          </Group>
          {mask && (
            <Checkbox
              label="Remove the saved secret"
              description="Nothing is sent without one."
              {...field("removeSecret")}
            />
          )}
          <Checkbox.Group label="When" {...field("events")}>
            <Stack gap="xs" mt={6}>
              {Object.entries(EVENTS).map(([event, label]) => (
                <Checkbox key={event} value={event} label={label} />
              ))}
            </Stack>
          </Checkbox.Group>
          <Checkbox
            label="Send questions and answers too"
            description="Never from a conversation that drew on a restricted source."
            {...field("includeText")}
          />
        </>
      )}
    </>
  );
}

export function create(projectId: string, kind: Kind, onCreated: (id: string) => unknown) {
  openForm<Values>({
    title: kind === "mcp" ? "Add an MCP server" : "Add a webhook",
    size: "lg",
    initial: BLANK,
    fields: fieldsOf(kind),
    submitLabel: "Add",
    submit: async (values) => {
      const options = { params: { path: { projectId } }, body: { ...values, kind } };
      const write = api.POST("/project/{projectId}/integrations", options);
      const { id } = await dataOf(reported("integration.created", values.name, write));
      if (kind === "mcp") await check(projectId, id); // Its page shows how that went.
      onCreated(id);
    },
  });
}

function edit(projectId: string, integration: Integration) {
  const { name, url, secretHeader, events, includeText } = integration;
  const initial: Values = {
    name,
    url,
    secret: "",
    removeSecret: false,
    secretHeader,
    events,
    includeText,
  };
  openForm({
    title: `Edit ${name}`,
    size: "lg",
    initial,
    fields: fieldsOf(integration.kind, integration.secretMask),
    submit: (values) => {
      const { removeSecret, ...changes } = changedIn(values, initial);
      return save(projectId, integration, removeSecret ? { ...changes, secret: "" } : changes);
    },
  });
}

export function actionsOn(projectId: string, integration: Integration, onDeleted?: () => unknown) {
  const { id, name, enabled } = integration;
  return [
    editAction(() => edit(projectId, integration)),
    enableAction(enabled, (changes) => save(projectId, integration, changes)),
    deleteAction(name, "Agents that use it carry on without it.", async () => {
      const write = api.DELETE("/project/{projectId}/integrations/{id}", at(projectId, id));
      await reported("integration.deleted", name, write);
      await onDeleted?.();
    }),
  ];
}
