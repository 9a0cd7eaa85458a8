import { Group, Progress, SimpleGrid, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { Section } from "@/components/Page";
import { count } from "@/lib/format";
import type { Overview } from "./selection";

export function Evaluations({ evaluations }: Pick<Overview, "evaluations">) {
  return evaluations.map(({ id, name, done, errors, elements }) => (
    <Section
      key={id}
      title={`Evaluation: ${name}`}
      description={`${count(done, "result")}, ${count(errors, "error")}`}
    >
      <SimpleGrid type="container" cols={{ base: 1, "500px": 2, "900px": 3 }} spacing="xl">
        {elements.map((element) => (
          <Stack key={`${element.type} ${element.name}`} gap={6}>
            <Text size="sm" fw={550}>
              {element.name}
            </Text>
            <Outcome element={element} />
          </Stack>
        ))}
      </SimpleGrid>
    </Section>
  ));
}

function Outcome({ element }: { element: Schemas["ElementFigures"] }) {
  const { type, mean, count: all } = element;
  if (type === "text" || type === "number") {
    const average = mean?.toLocaleString(undefined, { maximumFractionDigits: 2 });
    return (
      <Text size="sm" c="dimmed">
        {average ? `Mean ${average} over ${count(all, "result")}` : count(all, "written answer")}
      </Text>
    );
  }
  const yes = Math.round((mean ?? 0) * all);
  const counts = type === "choice" ? element.choices : { Yes: yes, No: all - yes };
  return Object.entries(counts).map(([label, times]) => (
    <div key={label}>
      <Group justify="space-between" fz="xs" c="dimmed" wrap="nowrap">
        <span>{label}</span>
        <span>{`${times.toLocaleString()} (${Math.round((100 * times) / all)}%)`}</span>
      </Group>
      <Progress color="brand.5" aria-label={label} value={(100 * times) / all} />
    </div>
  ));
}
