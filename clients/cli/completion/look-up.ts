/** The names that only a profile or a running deployment knows. No server is started for them. */
import { findConnection, readSettings } from '../connection.js';
import type { Host } from '../host.js';
import { shorten } from '../output/format.js';
import { LOCAL_PROFILE, profileNames } from '../profile.js';
import type { Offer, Place } from './offers.js';

/** A person is waiting with a finger on Tab. */
const PATIENCE = { timeoutMs: 1_500, maxRetries: 0 };

export async function lookUp(host: Host, wanted: string, { args, flags }: Place): Promise<Offer[]> {
  if (wanted === 'profile')
    return [LOCAL_PROFILE, ...profileNames()].map((value) => ({ value, description: '' }));
  const { client } = (await findConnection(host, readSettings(), flags, 'look')) ?? {};
  if (!client) return [];

  if (wanted === 'task') {
    const { items } = await client.listTasks({ limit: 30 }, PATIENCE);
    return items.map(({ id, status, goal }) => ({
      value: id,
      description: `${status}: ${shorten(goal, 50)}`,
    }));
  }
  if (wanted === 'escalation') {
    const { items } = await client.listEscalations({ status: 'open' }, PATIENCE);
    return items.map(({ id, question }) => ({ value: id, description: shorten(question, 60) }));
  }
  const { subtasks } = await client.getTask(args[0] ?? '', PATIENCE);
  return subtasks.map(({ id, agent, status }) => ({ value: id, description: `${agent}, ${status}` }));
}
