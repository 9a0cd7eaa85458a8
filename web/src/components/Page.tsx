import { Anchor, Box, Button, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { ChevronLeft, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

interface PageProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  back?: { to: string; label: string };
  width?: number | string;
  children: ReactNode;
}

export function DocumentTitle({ title }: { title: string }) {
  return <title>{`${title} · Citewell`}</title>;
}

export function Page({ title, description, actions, back, width = 1180, children }: PageProps) {
  return (
    <Stack maw={width} mx="auto" px={{ base: "md", sm: "xl" }} py="lg">
      <DocumentTitle title={title} />
      <Group justify="space-between" align="end">
        <Box flex="1 1 auto" miw="min(100%, 18rem)">
          {back && (
            <Anchor component={Link} to={back.to} size="sm" c="dimmed" display="inline-block">
              <Group gap={2} ml={-4}>
                <ChevronLeft /> {back.label}
              </Group>
            </Anchor>
          )}
          <Title style={{ overflowWrap: "anywhere" }}>{title}</Title>
          <Text c="dimmed" size="sm" mt={2} component="div" style={{ contain: "inline-size" }}>
            {description}
          </Text>
        </Box>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </Stack>
  );
}

/** A titled card within a page. */
export function Section(props: Pick<PageProps, "title" | "description" | "actions" | "children">) {
  return (
    <Paper withBorder p="lg" component="section">
      <Group justify="space-between" align="start" mb="md">
        <Box flex="1 1 14rem">
          <Title order={2}>{props.title}</Title>
          <Text c="dimmed" size="sm">
            {props.description}
          </Text>
        </Box>
        {props.actions}
      </Group>
      {props.children}
    </Paper>
  );
}

/** A page's main action. */
export function AddButton({ label, onClick }: { label: string; onClick: () => unknown }) {
  return (
    <Button leftSection={<Plus />} onClick={() => onClick()}>
      {label}
    </Button>
  );
}
