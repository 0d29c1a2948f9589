/** Owns a data folder, and appends until it is killed or the disk is full. Prints each acknowledged entry. */
import { writeSync } from 'node:fs';
import { openStore } from '../../../local/adapters/index.js';

const [dataDir = '', largeBlobBytes = '0'] = process.argv.slice(2);
const store = openStore(dataDir);
const task = { project: 'default', task_id: 'task' };
const print = (line: object) => writeSync(1, `${JSON.stringify(line)}\n`);
const codeOf = (error: { code: string }) => error.code;

// Without a listener, a write beyond the file size limit would end the process instead of failing.
process.on('SIGXFSZ', () => undefined);

await store.blobs.put('default/large', new Uint8Array(Number(largeBlobBytes)));
try {
  for (let seq = 1; ; seq++) {
    await store.ledger.append({ ...task, seq, body: JSON.stringify('x'.repeat(4000)) });
    await store.flush();
    print({ acknowledged: seq });
  }
} catch {
  print({
    failed: (await store.failed).message,
    read: await store.ledger.read(task, 0).catch(codeOf),
    flush: await store.flush().catch(codeOf),
  });
}
