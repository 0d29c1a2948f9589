import { withConnection } from '../connection.js';
import { interruption } from '../exit.js';
import { finish, type FollowFlags } from '../follow/finish.js';
import { Follower } from '../follow/follower.js';
import type { Host } from '../host.js';
import { targetIn } from '../input/fields.js';
import { requireWritable } from '../output/package-file.js';

export function publish(host: Host, flags: FollowFlags, taskId: string, where: string): Promise<number> {
  const target = targetIn(where, 'the target');
  requireWritable(flags.out);
  return withConnection(host, flags, 'move', async (connection) => {
    interruption();
    await connection.client.publishTask(taskId, target);
    return finish(new Follower(connection, taskId), { ...flags, keepsPackage: flags.out !== undefined });
  });
}
