/** A task's mail as records, where a running worker can find what was sent after its dispatch. */
import type { Mail } from '../domain/mail.js';
import type { Records, TaskRef } from '../ports/storage.js';
import type { Contents } from './contents.js';
import { keys } from './keys.js';
import { readable, versioned } from './versions.js';

export async function writeMailRow(
  records: Records,
  contents: Contents,
  task: TaskRef,
  mail: Mail,
): Promise<void> {
  await records.put({
    ...keys.mail(task, mail.number),
    version: 1,
    body: await contents.pack(versioned({ mail })),
  });
}

/** The messages that follow the one numbered `after`, up to the first that has yet to be written. */
export async function readMailRows(
  records: Records,
  contents: Contents,
  task: TaskRef,
  after: number,
  limit?: number,
): Promise<Mail[]> {
  const { partition, sort } = keys.mail(task, after);
  const rows = await records.query(partition, { after: sort, ...(limit && { limit }) });
  const unbroken = rows.filter((row, index) => row.sort === keys.mail(task, after + index + 1).sort);
  return Promise.all(
    unbroken.map(
      async ({ body }) => (readable(await contents.unpack(body), 'message') as { mail: Mail }).mail,
    ),
  );
}
