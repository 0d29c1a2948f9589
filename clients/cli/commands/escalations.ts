/** The project's inbox. Answering and dismissing set a task moving, and are in `steer.ts`. */
import type { Escalation, EscalationQuery } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import { commandFor } from '../follow/finish.js';
import { remedyFor } from '../follow/questions.js';
import type { Host } from '../host.js';
import { columns, indent, shorten, toSeconds } from '../output/format.js';
import { take } from '../output/list.js';
import { print, printJson, say } from '../output/terminal.js';
import { report, reportList } from './report.js';

interface ListFlags extends ClientFlags {
  readonly status: NonNullable<EscalationQuery['status']> | 'all';
  readonly limit: number;
}

const stateOf = ({ status, acknowledged }: Escalation): string =>
  status === 'open' && acknowledged ? 'open, seen' : status;

export function list(host: Host, flags: ListFlags): Promise<number> {
  const status = flags.status === 'all' ? undefined : flags.status;
  return reportList(
    host,
    flags,
    (client) => take(flags.limit, (page) => client.iterateEscalations({ ...page, status })),
    {
      headings: ['ESCALATION', 'KIND', 'STATUS', 'OPENED', 'QUESTION'],
      rowOf: (item) => [
        item.id,
        item.kind,
        stateOf(item),
        toSeconds(item.created_at),
        shorten(item.question, 60),
      ],
      ifEmpty: status ? `No escalation is ${status}.` : 'There are no escalations.',
    },
  );
}

export function show(host: Host, flags: ClientFlags, id: string): Promise<number> {
  return withConnection(host, flags, 'look', async (connection) => {
    const escalation = await connection.client.getEscalation(id);
    await (flags.json ? printJson(escalation) : print(describe(escalation)));
    if (!flags.json && escalation.status === 'open')
      say(`To continue: ${commandFor(connection, remedyFor(escalation))}`);
    return EXIT.ok;
  });
}

function describe(escalation: Escalation): string {
  const { task_id, subtask_id, kind, priority, deadline, default_action, options, question, answer } =
    escalation;
  const facts = columns([
    ['Task', subtask_id === null ? task_id : `${task_id}, subtask ${subtask_id}`],
    ['Kind', `${kind}, of ${priority} priority`],
    ['Status', stateOf(escalation)],
    ...(deadline === null
      ? []
      : [['Deadline', `${toSeconds(deadline)}, then ${default_action.type.replace('_', ' ')}`]]),
    ...(options.length === 0 ? [] : [['Options', options.join(' / ')]]),
  ]);
  const texts = ['Question:', indent(question), ...(answer === null ? [] : ['Answer:', indent(answer)])];
  return [...facts, '', ...texts].join('\n');
}

export function acknowledge(host: Host, flags: ClientFlags, id: string): Promise<number> {
  return report(
    host,
    flags,
    (client) => client.acknowledgeEscalation(id),
    (escalation) => `${id} is ${stateOf(escalation)}.`,
  );
}
