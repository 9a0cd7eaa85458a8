import { Button, Fieldset, Group, Stack } from "@mantine/core";
import { useForm, type UseFormReturnType } from "@mantine/form";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef, type ReactNode } from "react";
import { refresh } from "@/api/client";
import { changedIn } from "@/lib/changedIn";
import { notifyDone } from "@/lib/notify";
import { useUnsaved } from "@/lib/unsaved";
import { Failure } from "./states";

type Inputs<Values> = UseFormReturnType<Values>;

/** Binds an input to a value: `<TextInput label="Name" {...field("name")} />`. */
export type Field<Values> = (
  name: keyof Values & string,
) => ReturnType<Inputs<Values>["getInputProps"]>;

export interface FormProps<Values> {
  initial: Values;
  fields: (field: Field<Values>, form: Inputs<Values>) => ReactNode;
  /** What it throws is shown under the fields. */
  submit: (values: Values) => Promise<unknown>;
  submitLabel?: string;
  cancelLabel?: string;
  /** The notification after success. */
  done?: string;
  danger?: boolean;
  fullWidth?: boolean;
  readOnly?: boolean;
  onDone?: () => void;
  onCancel?: () => void;
}

export function Form<Values extends object>(props: FormProps<Values>) {
  const form = useForm<Values>({ initialValues: props.initial });
  const saving = useMutation({
    mutationFn: props.submit,
    onSuccess: async () => {
      if (props.done) notifyDone(props.done);
      props.onDone?.();
      await refresh();
    },
  });
  const field: Field<Values> = (name) =>
    form.getInputProps(name, {
      type: typeof form.values[name] === "boolean" ? "checkbox" : "input",
    });

  // When someone else (the assistant, say) changes a field, show it and keep the other edits.
  const seen = useRef(props.initial);
  const follow = useEffectEvent((initial: Values) => {
    const changes = changedIn(initial, seen.current);
    seen.current = initial;
    if (Object.keys(changes).length > 0) form.setValues(changes);
  });
  useEffect(() => follow(props.initial), [props.initial]);

  // A form with its own way out, as in a dialog, is left on purpose.
  const differsFrom = (values: Values) => Object.keys(changedIn(form.values, values)).length > 0;
  const isSent = !!saving.variables && !saving.isError && !differsFrom(saving.variables);
  useUnsaved(!props.onCancel && !isSent && differsFrom(props.initial), () =>
    saving.mutateAsync(form.getValues()),
  );

  if (props.readOnly) {
    return (
      <Fieldset variant="unstyled" disabled>
        <Stack>{props.fields(field, form)}</Stack>
      </Fieldset>
    );
  }
  return (
    <form onSubmit={form.onSubmit(() => saving.mutate(form.getValues()))}>
      <Stack>
        {props.fields(field, form)}
        {saving.error && <Failure error={saving.error} />}
        <Group justify={props.onCancel ? "end" : "start"} gap="xs" grow={props.fullWidth}>
          {props.onCancel && (
            <Button variant="default" onClick={props.onCancel}>
              {props.cancelLabel ?? "Cancel"}
            </Button>
          )}
          <Button type="submit" loading={saving.isPending} color={props.danger ? "red" : undefined}>
            {props.submitLabel ?? "Save"}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
