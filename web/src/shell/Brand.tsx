import { Group, Text } from "@mantine/core";
import logo from "./logo.svg";

export function Brand() {
  return (
    <Group gap={9} h="var(--top-bar)" px="xs">
      <img src={logo} alt="" width={24} height={24} />
      <Text span fw={650} lts="-0.01em">
        Citewell
      </Text>
    </Group>
  );
}
