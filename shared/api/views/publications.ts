/** How a task shows its package, and where that has gone. */
import { blobKey } from '../../core/contents.js';
import { publishingOf } from '../../domain/publishing.js';
import type { Task } from '../../domain/task.js';
import type { Caller } from '../route.js';
import type { PackageView, PublicationView } from '../schemas/publication.js';

const DOWNLOAD_SECONDS = 900;

export async function packageView(
  { project, task_id, released }: Task,
  { ports, request }: Caller,
): Promise<PackageView | null> {
  if (!released) return null;
  const download = {
    filename: `${task_id}.zip`,
    expiresInSeconds: DOWNLOAD_SECONDS,
    origin: new URL(request.url).origin,
  };
  return { ...released, url: await ports.blobs.downloadUrl(blobKey(project, released.sha256), download) };
}

/** What was published before a rollback is still out there, so it is still listed. */
export function publicationViews(task: Task): PublicationView[] {
  const { publish = [], published = [] } = task;
  const current = publish.map((target): PublicationView => {
    const subtask = publishingOf(task, target);
    const status = subtask?.status ?? 'pending';
    return {
      ...target,
      subtask_id: subtask?.id ?? null,
      status,
      url: published.find(({ subtask_id }) => subtask_id === subtask?.id)?.url ?? null,
      error: status === 'completed' ? null : (subtask?.last_error ?? null),
    };
  });
  const earlier = published.map((one): PublicationView => ({ ...one, status: 'completed', error: null }));
  // The same files, published again after a rollback, have the same address.
  const shown = new Map(
    [...earlier, ...current].map((one, index) => [
      one.url ? `${one.to} ${one.url}` : (one.subtask_id ?? index),
      one,
    ]),
  );
  return [...shown.values()];
}
