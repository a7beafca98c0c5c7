import type { ReactNode } from "react";

/** By heading. */
export type Columns<Row> = Record<string, (row: Row) => ReactNode>;

interface TableProps<Row> {
  name: string;
  rows: Row[];
  columns: Columns<Row>;
}

/** On a phone, each row becomes a list of its own. */
export function Table<Row>({ name, rows, columns }: TableProps<Row>): ReactNode {
  const entries = Object.entries(columns);
  return (
    <table className="table" aria-label={name}>
      <thead>
        <tr>
          {entries.map(([heading]) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: rows hold no state
          <tr key={at}>
            {entries.map(([heading, cell]) => (
              <td key={heading} data-heading={heading}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
