import { Route } from 'lucide-react';
import { useMemo, type MouseEvent, type ReactNode } from 'react';
import type { DryRun, DryRunRequest, Workflow } from '../../../sdk/index.js';
import { useChange } from '../../api/queries.js';
import { useMay } from '../../api/session.js';
import { Button } from '../../ui/button.js';
import { Figures } from '../../ui/facts.js';
import { Checkbox, numberIn, optionalTextIn } from '../../ui/field.js';
import { compact, dollars, duration } from '../../ui/format.js';
import { Fault, Notice } from '../../ui/notice.js';
import { Card, Empty } from '../../ui/page.js';
import type { Step } from '../graph/graph-node.js';
import { Graph } from '../graph/graph.js';
import { Suggestions } from '../learning/suggestions.js';
import { StartForm } from '../tasks/start-form.js';
import { InputFields, inputsIn } from './input-fields.js';

function stepsOf({ subtasks, estimate }: DryRun): Step[] {
  const seconds = new Map(estimate.subtasks.map((one) => [one.id, one.seconds]));
  return subtasks.map(({ id, agent, depends_on, runs }) => ({
    id,
    agent,
    after: depends_on,
    status: runs === 'no' ? 'skipped' : 'pending',
    note:
      runs === 'no'
        ? 'Skipped'
        : runs === 'maybe'
          ? 'May run'
          : `≈ ${duration((seconds.get(id) ?? 0) * 1_000)}`,
  }));
}

function Preview({ run }: { run: DryRun }): ReactNode {
  const { seconds, tokens, cost_usd, rests_on, critical_path, suggestions, at_most } = run.estimate;
  const steps = useMemo(() => stepsOf(run), [run]);
  return (
    <>
      <Figures
        of={{
          Time: `≈ ${duration(seconds * 1_000)}`,
          Tokens: `≈ ${compact(tokens)}`,
          Cost: cost_usd === null ? 'No price' : `≈ ${dollars(cost_usd)}`,
        }}
      />
      <Graph steps={steps} critical={critical_path} />
      <Notice tone="info">
        {rests_on}{' '}
        {at_most.tokens > tokens &&
          `If every list and loop reached its limit: about ${compact(at_most.tokens)} tokens.`}
      </Notice>
      <Suggestions of={suggestions} />
    </>
  );
}

export function RunTab({ workflow }: { workflow: Workflow }): ReactNode {
  const { name, version } = workflow;
  const dryRun = useChange((muster, request: DryRunRequest) => muster.dryRunWorkflow(name, request));
  if (!useMay('operator')) return <Notice tone="info">Running it needs an operator's key.</Notice>;

  function tryIt({ currentTarget: { form } }: MouseEvent<HTMLButtonElement>): void {
    if (!form?.reportValidity()) return;
    const data = new FormData(form);
    const checked = optionalTextIn(data, 'checks') !== undefined;
    dryRun.mutate({
      inputs: inputsIn(data, workflow),
      version,
      checked,
      max_parallel: numberIn(data, 'max_parallel'),
    });
  }

  return (
    <div className="columns two">
      <Card>
        <StartForm
          workIn={(form) => ({
            workflow: `${name}@${version}`,
            inputs: inputsIn(form, workflow),
            cache: !form.has('no_cache'),
          })}
          buttons={
            <Button icon={Route} busy={dryRun.isPending} onClick={tryIt}>
              Dry run
            </Button>
          }
          options={<Checkbox name="no_cache">Run every step afresh, with no cache</Checkbox>}
        >
          <InputFields workflow={workflow} />
        </StartForm>
      </Card>
      <div className="stack" aria-live="polite">
        <Fault error={dryRun.error} />
        {dryRun.data ? (
          <Preview run={dryRun.data} />
        ) : (
          <Card flush>
            <Empty
              icon={Route}
              title="See it before you run it"
              text="A dry run shows the graph and estimates its time and cost. It calls no model."
            />
          </Card>
        )}
      </div>
    </div>
  );
}
