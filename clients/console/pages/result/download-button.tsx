import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MusterClient, Task } from '../../../sdk/index.js';
import { Action } from '../../ui/action.js';

/** The link is signed afresh, since the page may have been open for longer than one lasts. In AWS it leads to S3, which the page may not read. */
async function download(muster: MusterClient, id: string): Promise<void> {
  const task = await muster.getTask(id);
  if (task.package) location.assign(task.package.url);
}

export function DownloadButton({ task }: { task: Task }): ReactNode {
  if (!task.package) return null;
  return (
    <Action icon={Download} tone="primary" needs="viewer" run={(muster) => download(muster, task.id)}>
      Download
    </Action>
  );
}
