import { useMutation } from "@tanstack/react-query";
import { notifyDone, notifyFailed } from "@/lib/notify";
import { refresh } from "./client";

/** Awaits a write, says how it went, and refreshes the screen. It never throws. */
export async function act(write: Promise<unknown>, done?: string) {
  try {
    await write;
    if (done) notifyDone(done);
  } catch (error) {
    notifyFailed(error);
  }
  await refresh();
}

/** `act` for a button that shows it is busy: `onClick={() => action.mutate()}`. */
export function useAction<Input = void>(write: (input: Input) => Promise<unknown>, done?: string) {
  return useMutation({ mutationFn: (input: Input) => act(write(input), done) });
}
