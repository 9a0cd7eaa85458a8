import { Button, type ButtonProps } from "@mantine/core";
import { useAction } from "@/api/actions";

interface Props extends ButtonProps {
  run: () => Promise<unknown>;
  /** Shown once it has succeeded. */
  done?: string;
}

/** A button that is busy while its write runs, and then says how that went. */
export function ActionButton({ run, done, ...look }: Props) {
  const { isPending, mutate } = useAction(run, done);
  return <Button variant="default" {...look} loading={isPending} onClick={() => mutate()} />;
}
