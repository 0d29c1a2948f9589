/** The keys of the two tables, for the stack that creates them and the tests that imitate it. */

interface KeyAttribute {
  readonly name: string;
  readonly type: 'S' | 'N';
}

export interface TableKeys {
  readonly partition: KeyAttribute;
  readonly sort: KeyAttribute;
}

export const LEDGER_KEYS: TableKeys = {
  partition: { name: 'task', type: 'S' },
  sort: { name: 'seq', type: 'N' },
};

export const RECORD_KEYS: TableKeys = {
  partition: { name: 'pk', type: 'S' },
  sort: { name: 'sk', type: 'S' },
};
