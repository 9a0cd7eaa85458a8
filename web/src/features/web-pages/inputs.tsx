import { Select, Switch, TextInput, type SwitchProps } from "@mantine/core";
import { useState } from "react";
import type { Field } from "@/components/Form";
import { choices } from "@/lib/format";

const NAMED = ["hourly", "daily", "weekly", "never"];
const CHOICES = [...choices(NAMED), { value: "cron", label: "At set times" }];
const WEEKDAY_MORNINGS = "0 6 * * MON-FRI";

export function ScheduleInput({ value, onChange }: ReturnType<Field<{ schedule: string }>>) {
  const [typing, setTyping] = useState(false);
  const isCron = typing || !NAMED.includes(value);
  const choose = (choice: string | null) => {
    setTyping(choice === "cron");
    onChange(choice === "cron" ? WEEKDAY_MORNINGS : choice);
  };
  return (
    <>
      <Select
        label="Check for changes"
        data={CHOICES}
        allowDeselect={false}
        value={isCron ? "cron" : value}
        onChange={choose}
      />
      {isCron && (
        <TextInput
          label="Cron expression"
          description="Minute, hour, day, month and weekday, in UTC."
          required
          value={value}
          onChange={onChange}
        />
      )}
    </>
  );
}

export function LiveInput(props: SwitchProps) {
  return (
    <Switch
      label="Live"
      description="Store nothing, and read the page afresh for every search. Searches wait for it."
      {...props}
    />
  );
}
