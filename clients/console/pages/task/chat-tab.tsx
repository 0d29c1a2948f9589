import { Check, MessagesSquare } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import type { ChatTurn } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { useMay } from '../../api/session.js';
import { Action } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { textIn } from '../../ui/field.js';
import { Form } from '../../ui/form.js';
import { revealed, sentence } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Markdown } from '../../ui/markdown.js';
import { Notice } from '../../ui/notice.js';
import { Empty } from '../../ui/page.js';
import type { TabProps } from './tab.js';

function Turn({
  taskId,
  turn: { number, text, reply, error, actions },
}: {
  taskId: string;
  turn: ChatTurn;
}): ReactNode {
  const answer = error ? <Notice tone="warning">{reply}</Notice> : <Markdown text={reply ?? ''} />;
  return (
    <>
      <p className="bubble mine as-written">{text}</p>
      <div className="bubble stack">
        {reply === null ? <p className="muted">The coordinator is thinking…</p> : answer}
        {actions.map((action) => (
          <div key={action.number} className="row wrap proposal">
            <span className="grow as-written">
              {revealed(action.summary)} {action.refusal}
            </span>
            {action.status === 'proposed' ? (
              <Action
                icon={Check}
                tone="primary"
                run={(muster) => muster.confirmChatAction(taskId, number, action.number)}
              >
                Confirm
              </Action>
            ) : (
              <Badge tone={action.refusal ? 'bad' : 'good'}>{sentence(action.status)}</Badge>
            )}
          </div>
        ))}
      </div>
    </>
  );
}

export function ChatTab({ task: { id } }: TabProps): ReactNode {
  const chat = useRead(['task', id, 'chat'], (muster, options) => muster.listChat(id, options));
  const log = useRef<HTMLDivElement>(null);
  useEffect(() => {
    log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [chat.data]);
  return (
    <div className="card filling">
      <div ref={log} className="chat padded stack" role="log" aria-label="Chat" tabIndex={0}>
        <Loaded query={chat}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty
                icon={MessagesSquare}
                title="Talk with the coordinator"
                text="Ask how the work stands, or tell it what to change. Its replies are paid from the task's budget."
              />
            ) : (
              items.map((turn) => <Turn key={turn.number} taskId={id} turn={turn} />)
            )
          }
        </Loaded>
      </div>
      {useMay('operator') && (
        <div className="padded composer">
          <Form
            submitLabel="Send"
            submit={(muster, form) => muster.sendChat(id, { text: textIn(form, 'text') })}
            onDone={(_, form) => form.reset()}
          >
            <textarea
              name="text"
              rows={2}
              required
              aria-label="Message"
              placeholder="Why is this taking so long?"
            />
          </Form>
        </div>
      )}
    </div>
  );
}
