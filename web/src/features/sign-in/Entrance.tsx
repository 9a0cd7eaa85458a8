import {
  Box,
  Center,
  Paper,
  PasswordInput,
  Stack,
  Text,
  TextInput,
  Title,
  type PasswordInputProps,
} from "@mantine/core";
import type { ReactNode } from "react";
import { useLocation } from "react-router";
import type { Field } from "@/components/Form";
import { DocumentTitle } from "@/components/Page";
import { Brand } from "@/shell/Brand";

/** The card that people see before they are signed in. */
export function Entrance(props: { title: string; description?: ReactNode; children: ReactNode }) {
  return (
    <Center component="main" mih="100dvh" p="md" bg="var(--surface)">
      <DocumentTitle title={props.title} />
      <Stack w={420} maw="100%" gap="xs" align="center" pb="10dvh">
        <Brand />
        <Paper withBorder p="xl" w="100%" radius="lg">
          <Box mb="lg">
            <Title size="1.3rem">{props.title}</Title>
            <Text c="dimmed" size="sm" mt={4}>
              {props.description}
            </Text>
          </Box>
          <Stack>{props.children}</Stack>
        </Paper>
      </Stack>
    </Center>
  );
}

/** A one-time link's token comes after the "#", which no server or proxy is sent. */
export function useLinkToken() {
  return new URLSearchParams(useLocation().hash.slice(1)).get("token") ?? "";
}

export function NewPassword(props: PasswordInputProps) {
  return (
    <PasswordInput
      label="Password"
      description="At least 8 characters."
      autoComplete="new-password"
      required
      {...props}
    />
  );
}

export function Credentials({ field }: { field: Field<{ username: string; password: string }> }) {
  return (
    <>
      <TextInput
        label="Username"
        autoComplete="username"
        autoCapitalize="none"
        required
        autoFocus
        {...field("username")}
      />
      <PasswordInput
        label="Password"
        autoComplete="current-password"
        required
        {...field("password")}
      />
    </>
  );
}
