import { Alert, Button, Center, Loader, Stack, Text, ThemeIcon } from "@mantine/core";
import { CircleAlert, Inbox, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "@/api/client";
import { messageOf } from "@/lib/notify";

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  /** What to do next. */
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon = Inbox, title, children, action }: EmptyProps) {
  return (
    <Stack align="center" ta="center" gap={6} py={48} px="md" maw={460} mx="auto">
      <ThemeIcon variant="light" size={48} radius="xl" mb={6}>
        <Icon size={22} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      <Text c="dimmed" size="sm" mb={action ? "sm" : 0}>
        {children}
      </Text>
      {action}
    </Stack>
  );
}

export function Loading() {
  return (
    <Center py={64} role="status" aria-label="Loading" aria-busy>
      <Loader size="sm" />
    </Center>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?: () => void }) {
  const refused = error instanceof ApiError && [403, 404].includes(error.status);
  return (
    <Alert color="red" icon={<CircleAlert />}>
      <Stack gap="xs" align="start">
        {messageOf(error)}
        {retry && !refused && (
          <Button size="xs" variant="default" onClick={() => retry()}>
            Try again
          </Button>
        )}
      </Stack>
    </Alert>
  );
}

export interface Query<Data> {
  data: Data | undefined;
  error: unknown;
  refetch: () => void;
}

/** Shows a query's loading or error state, and then `children(data)`. */
export function Loaded<Data>(props: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  const { data, error, refetch } = props.query;
  // A short outage must not throw away a half-filled form.
  const outage = error instanceof ApiError && (error.status === 0 || error.status >= 500);
  if (data !== undefined && (!error || outage)) return props.children(data);
  return error ? <Failure error={error} retry={refetch} /> : <Loading />;
}
