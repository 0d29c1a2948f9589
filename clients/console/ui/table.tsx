import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';

export interface Column<Row> {
  readonly title: string;
  /** Shown in place of the title, which is then only read out. */
  readonly head?: ReactNode;
  readonly cell: (row: Row) => ReactNode;
  /** `main` takes the spare width, `extra` is left out on a phone, and `prose` wraps. */
  readonly looks?: readonly ('main' | 'number' | 'extra' | 'prose')[];
  readonly sortBy?: (row: Row) => number | string;
}

interface TableProps<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly keyOf?: (row: Row) => string | number;
  readonly isSelected?: (row: Row) => boolean;
  /** It scrolls by itself, and renders only the rows in view. Each is then one line high. */
  readonly isLong?: boolean;
}

const ROW_PX = 38;

function sorted<Row>(rows: readonly Row[], by: Column<Row>['sortBy'], direction: number): readonly Row[] {
  if (!by) return rows;
  return rows.toSorted((a, b) => direction * (by(a) < by(b) ? -1 : Number(by(a) > by(b))));
}

export function Table<Row>({
  label,
  columns,
  rows,
  keyOf,
  isSelected,
  isLong = false,
}: TableProps<Row>): ReactNode {
  const [order, setOrder] = useState({ title: '', direction: 1 });
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    enabled: isLong,
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 10,
  });
  const inView = virtualizer.getVirtualIndexes();
  const [first, end] = isLong ? [inView[0] ?? 0, (inView.at(-1) ?? -1) + 1] : [0, rows.length];
  const ordered = sorted(rows, columns.find(({ title }) => title === order.title)?.sortBy, order.direction);
  const gap = (count: number): ReactNode =>
    count > 0 && <tr aria-hidden style={{ height: count * ROW_PX }} />;

  function headerOf({ title, head, looks, sortBy }: Column<Row>): ReactNode {
    const direction = title === order.title ? order.direction : 0;
    const ariaSort = direction === 0 ? undefined : direction > 0 ? 'ascending' : 'descending';
    return (
      <th key={title} scope="col" className={looks?.join(' ')} aria-sort={ariaSort}>
        {sortBy ? (
          <button onClick={() => setOrder({ title, direction: direction > 0 ? -1 : 1 })}>
            {title}
            {direction !== 0 && (direction > 0 ? <ArrowUp /> : <ArrowDown />)}
          </button>
        ) : (
          <span className={head === undefined ? undefined : 'visually-hidden'}>{title}</span>
        )}
        {head}
      </th>
    );
  }

  return (
    <div ref={scroller} className="table" data-long={isLong} role="group" aria-label={label} tabIndex={0}>
      <table aria-label={label} aria-rowcount={rows.length + 1}>
        <thead>
          <tr aria-rowindex={1}>{columns.map(headerOf)}</tr>
        </thead>
        <tbody>
          {gap(first)}
          {ordered.slice(first, end).map((row, index) => (
            <tr
              key={keyOf?.(row) ?? first + index}
              aria-rowindex={first + index + 2}
              data-selected={isSelected?.(row)}
            >
              {columns.map(({ title, cell, looks }) => (
                <td key={title} className={looks?.join(' ')}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
          {gap(rows.length - end)}
        </tbody>
      </table>
    </div>
  );
}

/** The last column, whose buttons need no title. */
export function actionsColumn<Row>(cell: Column<Row>['cell']): Column<Row> {
  return { title: 'Actions', head: null, cell: (row) => <div className="row end">{cell(row)}</div> };
}
