import { ScrollText, X } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { SubtaskDetail, Task } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { isTyping } from '../../shell/shortcuts.js';
import { StatusBadge } from '../../ui/badge.js';
import { Button } from '../../ui/button.js';
import { Fold } from '../../ui/code.js';
import { Facts } from '../../ui/facts.js';
import { count, duration, number, tokensOf } from '../../ui/format.js';
import { AgentLink, pathOf } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Markdown } from '../../ui/markdown.js';
import { Notice } from '../../ui/notice.js';
import { Elapsed } from '../../ui/time.js';
import { describeSaved } from '../overview/cache-card.js';
import { SubtaskActions } from './subtask-actions.js';
import { costOfSubtask } from './subtasks-tab.js';
import type { TabProps } from './tab.js';

const DEPENDENCIES_SHOWN = 12;

interface Props {
  readonly task: Task;
  readonly select: TabProps['select'];
}

function Details({ task, subtask, select }: Props & { subtask: SubtaskDetail }): ReactNode {
  const { status, last_error, waiting_for, depends_on, parent, executions, instructions, output } = subtask;
  const { routing, cache, predicted_seconds, group } = subtask;
  const linkTo = (id: string): ReactNode => (
    <button key={id} className="link" onClick={() => select(id)}>
      {id}
    </button>
  );
  const dependencies = (
    <span className="row wrap">
      {depends_on.slice(0, DEPENDENCIES_SHOWN).map(linkTo)}
      {depends_on.length > DEPENDENCIES_SHOWN && `and ${number(depends_on.length - DEPENDENCIES_SHOWN)} more`}
    </span>
  );
  return (
    <div className="padded stack">
      <SubtaskActions task={task} subtask={subtask} />
      {last_error && <Notice tone={status === 'failed' ? 'bad' : 'info'}>{last_error}</Notice>}
      {waiting_for && <Notice tone="info">{waiting_for}</Notice>}
      <Facts
        of={{
          Agent: <AgentLink name={subtask.agent} />,
          Skill: routing && `${routing.skill}. ${routing.reason}`,
          Model: subtask.model,
          Cache:
            cache &&
            (cache.saved.hits > 0
              ? `Saved ${describeSaved(cache.saved)}`
              : (cache.reason ?? 'Its result was stored.')),
          Expected: predicted_seconds !== null && duration(predicted_seconds * 1_000),
          Took: subtask.started_at && <Elapsed from={subtask.started_at} to={subtask.finished_at} />,
          Cost: subtask.tokens > 0 && `${costOfSubtask(subtask)}, ${count(subtask.tokens, 'token')}`,
          Priority: subtask.priority !== 0 && subtask.priority,
          'Depends on': depends_on.length > 0 && dependencies,
          'Made by': parent && linkTo(parent),
          'Part of': group && linkTo(group),
          Claims: subtask.claims.join(', '),
          Changed: subtask.handoff?.files.join(', '),
        }}
      />
      {executions.length > 0 && (
        <div className="attempts">
          {executions.map(({ id, usage }, index) => (
            <Link key={id} href={pathOf('tasks', task.id, 'executions', id)} className="row">
              <ScrollText />
              <span className="grow">
                {executions.length > 1 ? `Transcript of attempt ${index + 1}` : 'Transcript'}
              </span>
              <span className="muted small">{count(tokensOf(usage), 'token')}</span>
            </Link>
          ))}
        </div>
      )}
      {instructions && (
        <Fold title="Instructions" open>
          <Markdown text={instructions} />
        </Fold>
      )}
      {output && (
        <Fold title="Output" open>
          <Markdown text={output} />
        </Fold>
      )}
    </div>
  );
}

export function SubtaskPanel({ task, id, select }: Props & { id: string }): ReactNode {
  const query = useRead(['task', task.id, 'subtask', id], (muster, options) =>
    muster.getSubtask(task.id, id, options),
  );
  const panel = useRef<HTMLElement>(null);
  const onKey = useEffectEvent(
    (event: KeyboardEvent) => event.key === 'Escape' && !isTyping(event) && select(),
  );

  // It takes the keyboard's focus, and hands it back to what opened it.
  useEffect(() => {
    const opener = document.activeElement;
    panel.current?.focus({ preventScroll: true });
    addEventListener('keydown', onKey);
    return () => {
      removeEventListener('keydown', onKey);
      if (opener instanceof HTMLElement && document.activeElement === document.body)
        opener.focus({ preventScroll: true });
    };
  }, []);

  return (
    <aside ref={panel} className="card panel" tabIndex={-1} aria-label={`Subtask ${id}`}>
      <div className="card-head">
        <h2 className="clip">{id}</h2>
        {query.data && <StatusBadge status={query.data.status} />}
        <span className="grow" />
        <Button icon={X} label="Close" tone="quiet" onClick={() => select()} />
      </div>
      <Loaded query={query}>{(subtask) => <Details task={task} subtask={subtask} select={select} />}</Loaded>
    </aside>
  );
}
