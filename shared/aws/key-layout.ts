/**
 * DynamoDB serves one partition key 1,000 write units and 3,000 read units a second, and all of a project's tasks share
 * some. This says which of those stand for several keys in the table. It is a stored format, so it never changes.
 */
import type { Records } from '../ports/storage.js';
import { copied } from './copied-records.js';
import { spread } from './spread-records.js';

interface Rule {
  readonly partitions: RegExp;
  readonly layout: typeof copied | typeof spread;
  readonly keys: number;
}

const RULES: readonly Rule[] = [
  // Lists that every task writes to.
  { partitions: /^[^#]+#spend$/, layout: spread, keys: 32 },
  { partitions: /^[^#]+#(tasks(#\w+)?|audit|learning\/runs)$/, layout: spread, keys: 16 },
  { partitions: /^[^#]+#spans#\d+$/, layout: spread, keys: 4 },
  { partitions: /^[^#]+#cache#(subtasks|pages|responses)#\d+$/, layout: spread, keys: 8 },
  // Settings that are read for every model call or commit.
  {
    partitions: /^[^#]+#(budget|endpoints|subscriptions|learning|cache#settings)$/,
    layout: copied,
    keys: 16,
  },
  // Settings that are read for every request or task, and the lessons.
  {
    partitions: /^([^#]+#(keys|definitions|learning\/(lessons|controls))|#projects)$/,
    layout: copied,
    keys: 8,
  },
];

/** The number comes first, so that IAM's patterns, which match a partition's end, hold for each of its keys. */
const keysFor = (partition: string, count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${index}@${partition}`);

/** The same records, over a table in which no partition is hot. */
export function withKeyLayout(table: Records): Records {
  function of(partition: string): Records {
    const rule = RULES.find(({ partitions }) => partitions.test(partition));
    return rule ? rule.layout(table, keysFor(partition, rule.keys)) : table;
  }
  return {
    get: (key) => of(key.partition).get(key),
    put: (record) => of(record.partition).put(record),
    delete: (key) => of(key.partition).delete(key),
    query: (partition, query) => of(partition).query(partition, query),
    add: (key, amounts, ceilings) => of(key.partition).add(key, amounts, ceilings),
    counters: (key) => of(key.partition).counters(key),
  };
}
