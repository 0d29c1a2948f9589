import type { Figures, Status } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import { describeHolder, holderOf } from '../holder.js';
import type { Host } from '../host.js';
import { columns, count, describeUsage, shorten, toSeconds } from '../output/format.js';
import { take } from '../output/list.js';
import { print, printJson } from '../output/terminal.js';

export function status(host: Host, flags: ClientFlags & { readonly hours: number }): Promise<number> {
  const { hours } = flags;
  return withConnection(host, flags, 'look', async ({ client, own }) => {
    const key = await holderOf(client);
    const [statistics, health, runners, escalations] = await Promise.all([
      client.getStatistics({ hours }),
      client.getStatus(),
      client.listRunners(),
      take(Infinity, (page) => client.iterateEscalations({ ...page, status: 'open' })),
    ]);
    // Only a server has a sweeper.
    const checks = health.checks.filter(({ name }) => !own || name !== 'sweeper');
    const online = runners.items.filter((runner) => runner.online).length;
    const counts = { open_escalations: escalations.length, runners_online: online };
    const rows = [
      ['Key', key.role === 'owner' ? describeHolder(key) : `${key.name}: ${describeHolder(key)}`],
      [
        'Waiting',
        count(escalations.length, 'open question') +
          (escalations.length > 0 ? ': muster escalations list' : ''),
      ],
      ['Runners', `${online} online`],
      ...healthRows({ ...health, checks }),
      [],
      ['Period', `the last ${count(hours, 'hour')}`],
      ...figureRows(statistics.total),
    ];
    if (flags.json) await printJson({ key, ...counts, ...health, checks, statistics });
    else await print(columns(rows).join('\n'));
    return EXIT.ok;
  });
}

function healthRows({ checks, breakers }: Status): string[][] {
  const faults = checks.filter((check) => check.status !== 'ok').map(({ name }) => name);
  return [
    ['Health', faults.length === 0 ? 'ok' : `muster doctor has more on ${faults.join(', ')}`],
    ...breakers.map(({ model, state, since, reason }) => [
      'Model',
      since === null
        ? `${model}: no outage`
        : `${model}: ${state === 'open' ? 'down' : state} since ${toSeconds(since)}. ${shorten(reason ?? '', 100)}`,
    ]),
  ];
}

function figureRows(total: Figures): string[][] {
  const seconds = (ms: number | null): string => `${Number(((ms ?? 0) / 1_000).toPrecision(2))} s`;
  const { latency_p50_ms: median, latency_p95_ms: slow } = total;
  return [
    [
      'Tasks',
      `${total.tasks_started} started, ${total.tasks_completed} completed, ${total.tasks_failed} failed`,
    ],
    ['Subtasks', `${total.subtasks_completed} completed, ${total.subtasks_failed} failed`],
    ...(median === null
      ? []
      : [['Latency', `${seconds(median)} median, ${seconds(slow)} at the 95th percentile`]]),
    ['Spent', describeUsage(total)],
    ['Sandbox', `${count(total.sandbox_runs, 'run')}, ${total.sandbox_seconds.toFixed(1)} s`],
  ];
}
