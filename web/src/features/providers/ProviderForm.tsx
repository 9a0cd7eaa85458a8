import {
  Accordion,
  Alert,
  Button,
  NumberInput,
  PasswordInput,
  Select,
  SimpleGrid,
  Stack,
  Switch,
  TextInput,
} from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Check } from "lucide-react";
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
function bodyOf({ apiKey, reasoningEffort, verbosity, ...values }: Values) {
  return {
    ...values,
    apiKey: apiKey || undefined,
    reasoningEffort: reasoningEffort || null,
    verbosity: verbosity || null,
  };
}

export function updateProvider({ id, name }: Provider, body: Schemas["ProviderChanges"]) {
  return reported("provider.updated", name, api.PUT("/ai/providers/{id}", { ...byId(id), body }));
}

/** Says how quickly the model answered, or throws why it did not. */
export async function testProvider(
  provider?: Provider,
  body: Partial<ReturnType<typeof bodyOf>> = {},
) {
  const { ok, latencyMs, message } = await dataOf(
    provider
      ? api.POST("/ai/providers/{id}/test", { ...byId(provider.id), body })
      : api.POST("/ai/providers/test", { body }),
  );
  if (!ok) throw new Error(message);
  return `The model answered in ${duration(latencyMs ?? 0)}.`;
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
                  placeholder={keptKey ? `${keptKey} (leave empty to keep it)` : undefined}
                  required={preset?.needsKey && !keptKey}
                  {...field("apiKey")}
                />
                <SimpleGrid cols={{ base: 1, xs: 2 }}>
                  <TextInput label="Address" type="url" required {...field("baseUrl")} />
                  <TextInput label="Model" required {...field("model")} />
                </SimpleGrid>
                <MoreSettings field={field} />
                <ConnectionTest
                  key={JSON.stringify(values)}
                  run={() => testProvider(provider, bodyOf(values))}
                />
              </>
            );
          }}
        />
      )}
    </Loaded>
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

function ConnectionTest({ run }: { run: () => Promise<string> }) {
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
        <Alert color="green" icon={<Check />}>
          {test.data}
        </Alert>
      )}
    </>
  );
}
