import type { ReactNode } from 'react';
import { Redirect, Route, Switch, useLocation } from 'wouter';
import { AgentList } from '../pages/agents/agent-list.js';
import { AgentPage } from '../pages/agents/agent-page.js';
import { InboxPage } from '../pages/inbox/inbox-page.js';
import { DestinationPage } from '../pages/integrations/destination-page.js';
import { IntegrationsPage } from '../pages/integrations/integrations-page.js';
import { LearningPage } from '../pages/learning/learning-page.js';
import { AccessPage } from '../pages/overview/access-page.js';
import { ActivityPage } from '../pages/overview/activity-page.js';
import { ContextPage } from '../pages/overview/context-page.js';
import { OverviewPage } from '../pages/overview/overview-page.js';
import { ScheduleList } from '../pages/schedules/schedule-list.js';
import { SchedulePage } from '../pages/schedules/schedule-page.js';
import { TaskPage, type TaskAddress } from '../pages/task/task-page.js';
import { NewTask } from '../pages/tasks/new-task.js';
import { TaskList } from '../pages/tasks/task-list.js';
import { WorkflowList } from '../pages/workflows/workflow-list.js';
import { WorkflowPage } from '../pages/workflows/workflow-page.js';
import { Boundary } from '../ui/boundary.js';
import { Button, ButtonLink } from '../ui/button.js';
import { Empty, Page } from '../ui/page.js';

type Named = Record<'name', string> & Partial<Record<'tab', string>>;

const BROKEN = (
  <Page title="This page could not be shown">
    <Empty
      title="Your tasks are not affected"
      text="If Muster was upgraded, loading the page again will mend it."
    >
      <Button onClick={() => location.reload()}>Load it again</Button>
    </Empty>
  </Page>
);

export function Pages(): ReactNode {
  const [location] = useLocation();
  return (
    <Boundary fallback={BROKEN} resetOn={location}>
      <Switch>
        <Route path="/">
          <Redirect to="/tasks" replace />
        </Route>
        <Route path="/tasks" component={TaskList} />
        <Route path="/tasks/new" component={NewTask} />
        <Route<TaskAddress> path="/tasks/:id/:tab?/:item?">
          {(params) => <TaskPage key={params.id} {...params} />}
        </Route>
        <Route path="/inbox" component={InboxPage} />
        <Route path="/agents" component={AgentList} />
        <Route<Named> path="/agents/:name/:tab?">
          {(params) => <AgentPage key={params.name} {...params} />}
        </Route>
        <Route path="/workflows" component={WorkflowList} />
        <Route<Named> path="/workflows/:name/:tab?">
          {(params) => <WorkflowPage key={params.name} {...params} />}
        </Route>
        <Route path="/schedules" component={ScheduleList} />
        <Route<Named> path="/schedules/:name/:tab?">
          {({ name }) => <SchedulePage key={name} name={name} />}
        </Route>
        <Route path="/learning/:tab?">{({ tab }) => <LearningPage tab={tab} />}</Route>
        <Route path="/integrations" component={IntegrationsPage} />
        <Route path="/integrations/webhooks/:id">
          {({ id }) => <DestinationPage kind="webhooks" id={id} />}
        </Route>
        <Route path="/integrations/notifications/:id">
          {({ id }) => <DestinationPage kind="notifications" id={id} />}
        </Route>
        <Route path="/overview" component={OverviewPage} />
        <Route path="/activity" component={ActivityPage} />
        <Route path="/context" component={ContextPage} />
        <Route path="/access" component={AccessPage} />
        <Route>
          <Page title="Not found">
            <Empty title="There is no such page" text="The link may be mistyped.">
              <ButtonLink href="/tasks">See the tasks</ButtonLink>
            </Empty>
          </Page>
        </Route>
      </Switch>
    </Boundary>
  );
}
