import { ColorSwatch, Group, Paper, Text, Title } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import classes from "./Chart.module.css";

type Period = Schemas["Period"];

export interface Series {
  label: string;
  color?: string;
  of: (period: Period) => number;
}

export const compact = new Intl.NumberFormat(undefined, {
  notation: "compact",
  maximumFractionDigits: 1,
}).format;

// A date without a time parses as UTC.
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const dayOf = (period: Period) => DAY.format(new Date(period.start));
const colorOf = ({ color = "brand" }: Series) => `var(--mantine-color-${color}-5)`;

/** The axis's top: a round number whose half is whole. */
function roundedUp(highest: number) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(highest / 2, 1)));
  return 2 * unit * Math.max(1, Math.ceil(highest / 2 / unit));
}

interface ChartProps {
  title: string;
  periods: Period[];
  series: Series[];
  format: (value: number) => string;
}

/** Stacked columns. The legend gives the values of the column under the pointer. */
export function Chart({ title, periods, series, format }: ChartProps) {
  const [pointed, setPointed] = useState<Period>();
  const sum = (period: Period) => series.reduce((total, each) => total + each.of(period), 0);
  const top = roundedUp(Math.max(...periods.map(sum)));
  const inWords = periods
    .filter((period) => sum(period) > 0)
    .map((period) => {
      const values = series.map((each) => `${each.label} ${format(each.of(period))}`);
      return `${dayOf(period)}: ${values.join(", ")}`;
    });
  return (
    <Paper withBorder p="md">
      <Title order={2} size="h3">
        {title}
      </Title>
      <Group gap="sm" mb="md" mt={2} wrap="nowrap" fz="xs" c="dimmed" className={classes.legend}>
        {series.map((each) => (
          <Group key={each.label} gap={4} wrap="nowrap">
            <ColorSwatch size={9} color={colorOf(each)} withShadow={false} />
            {each.label} {pointed && format(each.of(pointed))}
          </Group>
        ))}
        <Text inherit ml="auto">
          {pointed && dayOf(pointed)}
        </Text>
      </Group>
      <div className={classes.chart} role="img" aria-label={inWords.join("; ") || "None"}>
        <div className={classes.values}>
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{format(value)}</span>
          ))}
        </div>
        <div className={classes.plot} onPointerLeave={() => setPointed(undefined)}>
          {periods.map((period) => (
            <div key={period.start} onPointerEnter={() => setPointed(period)}>
              {series.map((each) => (
                <div
                  key={each.label}
                  style={{ height: `${(100 * each.of(period)) / top}%`, background: colorOf(each) }}
                />
              ))}
            </div>
          ))}
        </div>
        <div className={classes.days}>
          <span>{dayOf(periods[0]!)}</span>
          <span>{dayOf(periods[periods.length >> 1]!)}</span>
          <span>{dayOf(periods.at(-1)!)}</span>
        </div>
      </div>
    </Paper>
  );
}
