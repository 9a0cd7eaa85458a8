import { Button, Group, Stack, Text } from "@mantine/core";
import { randomId } from "@mantine/hooks";
import { modals } from "@mantine/modals";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Action } from "./ActionMenu";
import { Copyable } from "./Copyable";
import { Form, type FormProps } from "./Form";

type Size = "md" | "lg" | "xl";

export function openDialog(title: string, content: (close: () => void) => ReactNode, size?: Size) {
  const modalId = randomId();
  const children = content(() => modals.close(modalId));
  modals.open({ modalId, title, size, children, closeOnClickOutside: false });
}

/** A form in a dialog, which closes when `submit` succeeds. */
export function openForm<Values extends object>({
  title,
  size,
  ...form
}: FormProps<Values> & { title: string; size?: Size }) {
  openDialog(title, (close) => <Form {...form} onDone={close} onCancel={close} />, size);
}

interface Confirmation {
  title: string;
  /** What will happen. */
  message: ReactNode;
  label: string;
  run: () => Promise<unknown>;
  done?: string;
}

/** Asks before something that cannot be undone. */
export function confirmAction({ title, message, label, run, done }: Confirmation) {
  const fields = () => <Text size="sm">{message}</Text>;
  openForm({ title, initial: {}, fields, submit: run, submitLabel: label, done, danger: true });
}

/** A row's "Delete", which asks first. */
export function deleteAction(
  name: string,
  message: string,
  run: () => Promise<unknown>,
  label = "Delete",
): Action {
  return {
    label,
    icon: Trash2,
    danger: true,
    run: () => confirmAction({ title: `${label} ${name}?`, message, label, run }),
  };
}

/** Shows a token or link that the server gives out only once. */
export function showSecret(title: string, note: ReactNode, secret: string) {
  openDialog(title, (close) => (
    <Stack>
      <Text size="sm">{note}</Text>
      <Copyable text={secret} />
      <Group justify="end">
        <Button onClick={close}>Done</Button>
      </Group>
    </Stack>
  ));
}
