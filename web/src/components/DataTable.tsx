import { Checkbox, Paper, Table, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";
import { ActionMenu, type Actions } from "./ActionMenu";
import classes from "./DataTable.module.css";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  width?: number;
  /** Left out where the table is narrow. */
  secondary?: boolean;
}

export interface TableProps<Row> {
  columns: Column<Row>[];
  keyOf: (row: Row) => string;
  /** Names a row's checkbox and menu for screen readers. */
  nameOf?: (row: Row) => string;
  actions?: (row: Row) => Actions;
  selection?: { keys: string[]; set: (keys: string[]) => void };
}

export function DataTable<Row>(props: TableProps<Row> & { rows: Row[] }) {
  const { rows, columns, keyOf, nameOf = keyOf, actions, selection } = props;
  const classOf = (column: Column<Row>) => (column.secondary ? classes.secondary : undefined);

  const checkbox = (label: string, keys: string[]) => {
    if (!selection) return null;
    const others = selection.keys.filter((key) => !keys.includes(key));
    const chosen = selection.keys.length - others.length;
    return (
      <Checkbox
        size="xs"
        radius="sm"
        aria-label={label}
        checked={chosen === keys.length}
        indeterminate={chosen > 0 && chosen < keys.length}
        onChange={() => selection.set(chosen === keys.length ? others : [...others, ...keys])}
      />
    );
  };

  return (
    <Paper withBorder className={classes.frame} tabIndex={0}>
      <Table verticalSpacing={9} horizontalSpacing="sm">
        <Table.Thead>
          <Table.Tr>
            {selection && (
              <Table.Td w={40} bg="var(--surface)">
                {checkbox("Select this page", rows.map(keyOf))}
              </Table.Td>
            )}
            {columns.map((column) => (
              <Table.Th key={column.title} w={column.width} className={classOf(column)}>
                {column.title}
              </Table.Th>
            ))}
            {actions && (
              <Table.Th w={52}>
                <VisuallyHidden>Actions</VisuallyHidden>
              </Table.Th>
            )}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={keyOf(row)}>
              {selection && <Table.Td>{checkbox(`Select ${nameOf(row)}`, [keyOf(row)])}</Table.Td>}
              {columns.map((column) => (
                <Table.Td key={column.title} className={classOf(column)}>
                  {column.cell(row)}
                </Table.Td>
              ))}
              {actions && (
                <Table.Td py={0}>
                  <ActionMenu name={nameOf(row)} actions={actions(row)} />
                </Table.Td>
              )}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Paper>
  );
}
