/** Which files an order lists, and which blobs it thereby opens to a runner. */
import type { AgentContext } from '../agents/context.js';
import { suppliedVersions } from '../agents/project-checks.js';
import { sha256 } from '../hash.js';
import type { FileContent } from '../ports/checks.js';
import { visitFiles } from '../workspace/files.js';
import { checkOut, sortedByPath, type Checkout } from '../workspace/workspace.js';
import type { OrderFile } from './protocol.js';

/** What an outside program finds in its folder by itself, and takes as instructions. */
const INSTRUCTS = /(^|\/)((agents|claude)(\.\w+)?\.md$|\.(agents|claude|codex|opencode)\/)/i;

/** A runner downloads a pack whole, so it is not given one that holds a file which the agent may not read. */
async function closedPacks({ execution, permissions, copy }: AgentContext): Promise<Set<string>> {
  const { contents, dispatch } = execution;
  if (!permissions.limitsReading || dispatch.supplied === null) return new Set();
  const { files } = await checkOut(contents, [dispatch.supplied]);
  const visible = copy.visibleOf(files);
  return new Set([...files].flatMap(([path, { pack }]) => (pack && !visible.has(path) ? pack.hash : [])));
}

/** A reviewer gets those files as the user supplied them, so that no author instructs it. Its brief has their changes. */
async function folderOf(context: AgentContext): Promise<Checkout['files']> {
  const { execution, copy } = context;
  if (execution.dispatch.kind !== 'review') return copy.files;
  return new Map([
    ...[...copy.files].filter(([path]) => !INSTRUCTS.test(path)),
    ...[...(await suppliedVersions(context))].filter(([path]) => INSTRUCTS.test(path)),
  ]);
}

export async function filesForProgram(context: AgentContext): Promise<OrderFile[]> {
  const { contents } = context.execution;
  const closed = await closedPacks(context);
  const files = sortedByPath(await folderOf(context));
  const unpacked = new Map(files.filter(([, { pack }]) => pack && closed.has(pack.hash)));
  await visitFiles(contents, unpacked, async ({ bytes }) => {
    await contents.put(bytes);
  });
  return files.map(([path, { hash, bytes, executable, pack }]) => {
    const place = pack && !unpacked.has(path) ? pack : { hash, offset: 0 };
    return { path, sha256: hash, bytes, executable, blob: place.hash, offset: place.offset };
  });
}

export async function filesForCheck(
  context: AgentContext,
  files: readonly FileContent[],
): Promise<OrderFile[]> {
  const closed = await closedPacks(context);
  const listed: OrderFile[] = [];
  for (const { path, bytes, executable, stored } of files) {
    const hash = stored?.key.slice(stored.key.lastIndexOf('/') + 1);
    const place =
      stored && hash && !closed.has(hash)
        ? { blob: hash, offset: stored.offset }
        : { blob: await context.execution.contents.put(bytes), offset: 0 };
    listed.push({ path, sha256: sha256(bytes), bytes: bytes.length, executable, ...place });
  }
  return listed;
}
