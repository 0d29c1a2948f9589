import { Power, Settings } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Learning } from '../../../sdk/index.js';
import { REFRESH_MS, useRead } from '../../api/queries.js';
import { Action, DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Checkbox, Field, numberIn } from '../../ui/field.js';
import { sentence } from '../../ui/format.js';
import { pathOf } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { Card, Page, Tabs } from '../../ui/page.js';
import { PeriodFields, periodIn, PeriodMeters } from '../overview/budget-card.js';
import { ExperienceTab } from './experience-tab.js';
import { HistoryTab } from './history-tab.js';
import { LessonsTab } from './lessons-tab.js';
import { SkillsTab } from './skills-tab.js';

const TABS = new Map<string, ReactNode>([
  ['lessons', <LessonsTab key="feedback" kind="feedback" />],
  ['memory', <LessonsTab key="memory" kind="memory" />],
  ['experience', <ExperienceTab />],
  ['skills', <SkillsTab />],
  ['history', <HistoryTab />],
]);

function SettingsAction({ learning }: { learning: Learning }): ReactNode {
  const fields = (
    <>
      <Checkbox name="enabled" checked={learning.enabled}>
        Learn from this project's tasks
      </Checkbox>
      <Checkbox name="reflection" checked={learning.reflection}>
        Ask a model what a task's setbacks should teach
      </Checkbox>
      <Checkbox name="exploration" checked={learning.exploration}>
        Let routing sometimes try an agent that is not the best on record
      </Checkbox>
      <Field label="Most tokens of advice in a prompt">
        <input name="advice_tokens" type="number" min={0} required defaultValue={learning.advice_tokens} />
      </Field>
      <h3>Its own budget</h3>
      <PeriodFields now={learning.budget} />
    </>
  );
  return (
    <DialogAction
      icon={Settings}
      needs="admin"
      title="Settings for learning"
      fields={fields}
      submitLabel="Save"
      submit={(muster, form) =>
        muster.setLearning({
          enabled: form.has('enabled'),
          reflection: form.has('reflection'),
          exploration: form.has('exploration'),
          advice_tokens: numberIn(form, 'advice_tokens'),
          budget: periodIn(form),
        })
      }
    >
      Settings
    </DialogAction>
  );
}

function State({ learning }: { learning: Learning }): ReactNode {
  if (!learning.enabled)
    return (
      <Notice tone="info">
        Learning is off, so nothing is recorded and no prompt is changed. When it is on, all that it learns is
        shown here, for you to edit or delete.
      </Notice>
    );
  return (
    <Card>
      <PeriodMeters {...learning} />
      {learning.budget_spent && (
        <Notice tone="warning">Its budget is spent, so it calls no model until that renews.</Notice>
      )}
    </Card>
  );
}

export function LearningPage({ tab = 'lessons' }: { tab?: string | undefined }): ReactNode {
  const query = useRead(['learning'], (muster, options) => muster.getLearning(options), {
    everyMs: REFRESH_MS.calm,
  });
  return (
    <Loaded query={query}>
      {(learning) => (
        <Page
          title="Learning"
          badge={
            <Badge tone={learning.enabled ? 'good' : 'neutral'}>{learning.enabled ? 'On' : 'Off'}</Badge>
          }
          actions={
            <>
              <SettingsAction learning={learning} />
              {!learning.enabled && (
                <Action
                  icon={Power}
                  tone="primary"
                  needs="admin"
                  run={(muster) => muster.setLearning({ enabled: true })}
                >
                  Turn it on
                </Action>
              )}
            </>
          }
        >
          <State learning={learning} />
          <Tabs
            label="What is learned"
            tabs={[...TABS.keys()].map((name) => ({
              title: sentence(name),
              href: pathOf('learning', name),
              isCurrent: name === tab,
            }))}
          />
          {TABS.get(tab)}
        </Page>
      )}
    </Loaded>
  );
}
