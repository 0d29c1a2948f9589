import { Pause, Play, Trash2, Zap } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { MusterClientError, type FieldProblem, type Schedule } from '../../../sdk/index.js';
import { orNull, REFRESH_MS, useRead } from '../../api/queries.js';
import { useMay } from '../../api/session.js';
import { Action, DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Button } from '../../ui/button.js';
import { Editor } from '../../ui/editor.js';
import { Form } from '../../ui/form.js';
import { Loaded } from '../../ui/loaded.js';
import { Card, Page } from '../../ui/page.js';
import { toast } from '../../ui/toasts.js';
import { useDraft } from '../definitions/use-draft.js';
import { Firings } from './firings.js';

const STARTER = `# Mondays at nine. In place of cron, "on: { types: [task.failed] }" fires on events.
cron: 0 9 * * MON
time_zone: ${JSON.stringify(Intl.DateTimeFormat().resolvedOptions().timeZone)}
# Or a workflow and its inputs.
goal: Suggest three topics for this week's team meeting.
budget: { max_tokens: 200000 }
`;

const times = new Intl.DateTimeFormat(undefined, { dateStyle: 'full', timeStyle: 'short' });

function Actions({ schedule: { name, paused } }: { schedule: Schedule }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <>
      <DialogAction
        icon={Trash2}
        isFinal
        title={`Delete ${name}?`}
        text="The tasks that it started are kept."
        submitLabel="Delete it"
        submit={(muster) => muster.deleteSchedule(name)}
        onDone={() => navigate('/schedules')}
      >
        Delete
      </DialogAction>
      <Action
        icon={paused ? Play : Pause}
        run={(muster) => (paused ? muster.resumeSchedule(name) : muster.pauseSchedule(name))}
      >
        {paused ? 'Resume' : 'Pause'}
      </Action>
      <Action icon={Zap} tone="primary" run={(muster) => muster.fireSchedule(name)}>
        Fire now
      </Action>
    </>
  );
}

function Definition({ name, live }: { name: string; live: Schedule | null }): ReactNode {
  const mayEdit = useMay('operator');
  const { text, draft, edit, discard } = useDraft(['schedules', name], live ?? { source: STARTER });
  const [problems, setProblems] = useState<readonly FieldProblem[]>();
  return (
    <div className="with-side">
      <Editor
        label={`The definition of ${name}`}
        text={text}
        onChange={edit}
        problems={problems}
        readOnly={!mayEdit}
      />
      <div className="stack side">
        {mayEdit && text !== live?.source && (
          <Form
            submitLabel="Save"
            buttons={draft && <Button onClick={discard}>Discard my changes</Button>}
            submit={(muster) => {
              setProblems(undefined);
              return muster.putSchedule(name, text).catch((error: unknown) => {
                if (error instanceof MusterClientError) setProblems(error.errors);
                throw error;
              });
            }}
            onDone={() => toast('Saved.')}
          />
        )}
        {live && live.next_firings.length > 0 && (
          <Card title="Next, in your time zone">
            <ul className="plain">
              {live.next_firings.map((at) => (
                <li key={at}>{times.format(Date.parse(at))}</li>
              ))}
            </ul>
          </Card>
        )}
      </div>
    </div>
  );
}

export function SchedulePage({ name }: { name: string }): ReactNode {
  const query = useRead(['schedules', name], (muster, options) => orNull(muster.getSchedule(name, options)), {
    everyMs: REFRESH_MS.calm,
  });
  return (
    <Loaded query={query}>
      {(live) => (
        <Page
          title={name}
          badge={(live?.paused ?? true) && <Badge tone="warning">{live ? 'Paused' : 'Not saved'}</Badge>}
          about={live && live.definition.description}
          parent={['Schedules', '/schedules']}
          actions={live && <Actions schedule={live} />}
        >
          <Definition name={name} live={live} />
          {live && <Firings of={live.firings} />}
        </Page>
      )}
    </Loaded>
  );
}
