import { notifications } from "@mantine/notifications";

export function messageOf(error: unknown) {
  return error instanceof Error ? error.message : String(error);
}

export function notifyDone(message: string) {
  notifications.show({ message, role: "status" });
}

export function notifyFailed(error: unknown) {
  notifications.show({ message: messageOf(error), color: "red", autoClose: 10_000 });
}
