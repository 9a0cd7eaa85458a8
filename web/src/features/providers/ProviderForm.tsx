import {
  Accordion,
  Alert,
  Autocomplete,
  Button,
  Checkbox,
  NumberInput,
  PasswordInput,
  Select,
  SimpleGrid,
  Stack,
  Switch,
  TextInput,
} from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { api, byId, dataOf, useApi, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import { Form, type Field, type FormProps } from "@/components/Form";
import { Failure, Loaded } from "@/components/states";
import { choices, duration } from "@/lib/format";

type Provider = Schemas["ProviderView"];
type Values = ReturnType<typeof initialValues>;

function fromPreset({ type, label, baseUrl, model, contextTokens }: Schemas["Preset"]) {
  return { type, name: label, baseUrl, model, contextTokens };
}

function initialValues(preset: Schemas["Preset"], provider?: Provider) {
  const { type, name, baseUrl, model, contextTokens } = provider ?? fromPreset(preset);
  return {
    type,
    name,
    baseUrl,
    model,
    contextTokens,
    apiKey: "",
    removeKey: false,
    timeoutSeconds: provider?.timeoutSeconds ?? 120,
    verifyTls: provider?.verifyTls ?? true,
    useProxy: provider?.useProxy ?? true,
    allowRestricted: provider?.allowRestricted ?? false,
    api: provider?.api ?? "automatic",
    reasoningEffort: provider?.reasoningEffort ?? "",
    verbosity: provider?.verbosity ?? "",
  };
}

/** A key that is left out stays as it is. */
function bodyOf({ apiKey, removeKey, reasoningEffort, verbosity, ...values }: Values) {
  return {
    ...values,
    apiKey: apiKey || (removeKey ? "" : undefined),
    reasoningEffort: reasoningEffort || null,
    verbosity: verbosity || null,
  };
}

export function updateProvider({ id, name }: Provider, body: Schemas["ProviderChanges"]) {
  return reported("provider.updated", name, api.PUT("/ai/providers/{id}", { ...byId(id), body }));
}

/** Says what the model can do, or throws why it did not answer. */
export async function testProvider(
  provider?: Provider,
  body: Partial<ReturnType<typeof bodyOf>> = {},
) {
  const { ok, latencyMs, message, ...found } = await dataOf(
    provider
      ? api.POST("/ai/providers/{id}/test", { ...byId(provider.id), body })
      : api.POST("/ai/providers/test", { body }),
  );
  if (!ok) throw new Error(message);
  return { ...found, message: `${message} It began in ${duration(latencyMs ?? 0)}.` };
}

type Props = { provider?: Provider } & Pick<
  FormProps<Values>,
  "onDone" | "onCancel" | "cancelLabel" | "submitLabel"
>;

export function ProviderForm({ provider, ...form }: Props) {
  const submit = (values: Values) =>
    provider
      ? updateProvider(provider, bodyOf(values))
      : reported(
          "provider.created",
          values.name,
          api.POST("/ai/providers", { body: bodyOf(values) }),
        );
  return (
    <Loaded query={useApi("get", "/ai/providers/presets")}>
      {(presets) => (
        <Form
          {...form}
          initial={initialValues(presets[0]!, provider)}
          submit={submit}
          fields={(field, { values, setValues }) => {
            const preset = presets.find(({ type }) => type === values.type);
            const keptKey = provider?.baseUrl === values.baseUrl ? provider.keyMask : null;
            return (
              <>
                <Select
                  label="Provider"
                  description={preset?.hint}
                  allowDeselect={false}
                  data={presets.map(({ type, label }) => ({ value: type, label }))}
                  value={values.type}
                  onChange={(to) => setValues(fromPreset(presets.find(({ type }) => type === to)!))}
                />
                <PasswordInput
                  label="API key"
                  autoComplete="off"
                  placeholder={
                    keptKey && !values.removeKey ? `${keptKey} (leave empty to keep it)` : undefined
                  }
                  required={preset?.needsKey && !keptKey && !values.removeKey}
                  {...field("apiKey")}
                />
                {provider?.keyMask && !values.apiKey && (
                  <Checkbox label="Remove the saved key" size="xs" {...field("removeKey")} />
                )}
                <SimpleGrid cols={{ base: 1, xs: 2 }}>
                  <TextInput label="Address" type="url" required {...field("baseUrl")} />
                  <ModelInput values={values} lists={!preset?.needsKey} field={field} />
                </SimpleGrid>
                <MoreSettings field={field} />
                <ConnectionTest
                  key={JSON.stringify({ ...values, contextTokens: null })}
                  run={async () => {
                    const found = await testProvider(provider, bodyOf(values));
                    if (found.contextTokens) setValues({ contextTokens: found.contextTokens });
                    return found;
                  }}
                />
              </>
            );
          }}
        />
      )}
    </Loaded>
  );
}

/** Offers a local server's models. They are asked for on focus, when the address is complete. */
function ModelInput(props: { values: Values; lists: boolean; field: Field<Values> }) {
  const { type, baseUrl, verifyTls, useProxy, apiKey } = props.values;
  const [address, setAddress] = useState("");
  const body = { type, baseUrl: address, verifyTls, useProxy, apiKey: apiKey || undefined };
  const { data: models = [] } = useQuery({
    queryKey: ["provider models", address],
    queryFn: () => dataOf(api.POST("/ai/providers/models", { body })),
    enabled: props.lists && address === baseUrl && URL.canParse(address),
    retry: false,
  });
  const placeholder = models.length > 0 ? `Choose from ${models.length} found` : undefined;
  return (
    <Autocomplete
      label="Model"
      required
      data={models}
      placeholder={placeholder}
      {...props.field("model")}
      onFocus={() => setAddress(baseUrl)}
    />
  );
}

function MoreSettings({ field }: { field: Field<Values> }) {
  return (
    <Accordion variant="contained">
      <Accordion.Item value="more">
        <Accordion.Control fz="sm" styles={{ label: { paddingBlock: 8 } }}>
          More settings
        </Accordion.Control>
        <Accordion.Panel>
          <Stack>
            <SimpleGrid cols={{ base: 1, xs: 2 }}>
              <TextInput label="Name" {...field("name")} />
              <Select
                label="Interface"
                allowDeselect={false}
                data={choices(["automatic", "chat_completions", "responses"])}
                {...field("api")}
              />
              <NumberInput
                label="Context size in tokens"
                allowDecimal={false}
                {...field("contextTokens")}
              />
              <NumberInput
                label="Time-out in seconds"
                min={1}
                max={600}
                allowDecimal={false}
                {...field("timeoutSeconds")}
              />
              <TextInput
                label="Reasoning effort"
                placeholder="Not sent"
                {...field("reasoningEffort")}
              />
              <TextInput label="Verbosity" placeholder="Not sent" {...field("verbosity")} />
            </SimpleGrid>
            <Switch label="Verify the TLS certificate" {...field("verifyTls")} />
            <Switch label="Use the system's proxy" {...field("useProxy")} />
            <Switch label="Let it describe restricted sources" {...field("allowRestricted")} />
          </Stack>
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}

function ConnectionTest({ run }: { run: () => ReturnType<typeof testProvider> }) {
  const test = useMutation({ mutationFn: run });
  return (
    <>
      <Button
        variant="light"
        size="xs"
        mr="auto"
        loading={test.isPending}
        onClick={() => test.mutate()}
      >
        Test connection
      </Button>
      {test.error && <Failure error={test.error} />}
      {test.data && (
        <Alert
          color={test.data.callsTools ? "green" : "yellow"}
          icon={test.data.callsTools ? <Check /> : <TriangleAlert />}
        >
          {test.data.message}
        </Alert>
      )}
    </>
  );
}
