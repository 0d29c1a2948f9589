import type { ReactNode } from 'react';
import type { Workflow } from '../../../sdk/index.js';
import { Facts } from '../../ui/facts.js';
import { count } from '../../ui/format.js';
import { Card } from '../../ui/page.js';
import { DefinitionPage } from '../definitions/definition-page.js';
import type { Definition } from '../definitions/kind.js';
import { RunTab } from './run-tab.js';

const STARTER = `description: Lists a topic's main points, and explains each.
inputs:
  topic: { type: string, description: What to explain. }
subtasks:
  - id: points
    agent: analysis
    cache: true
    instructions: List the three main points of {{ inputs.topic }}.
  - id: explain
    agent: analysis
    depends_on: [points]
    instructions: Explain each point in a paragraph.
`;

function definitionOf(name: string): Definition<Workflow> {
  return {
    section: 'workflows',
    name,
    starter: STARTER,
    methods: (muster) => ({
      get: (options) => muster.getWorkflow(name, {}, options),
      put: (text, if_version) => muster.putWorkflow(name, text, { if_version }),
      validate: (text, options) => muster.validateWorkflow(name, text, options),
      remove: (if_version) => muster.deleteWorkflow(name, { if_version }),
      versions: (cursor, options) => muster.listWorkflowVersions(name, { cursor }, options),
      diff: (to, options) => muster.diffWorkflow(name, { to }, options),
      restore: (version) => muster.restoreWorkflow(name, { version }),
    }),
  };
}

function Summary({ workflow: { subtasks, inputs } }: { workflow: Workflow }): ReactNode {
  return (
    <Card title="As saved">
      <Facts
        of={{
          Steps: count(subtasks.length, 'step'),
          Inputs: inputs.map(({ name, type }) => `${name}: ${type}`).join('\n'),
        }}
      />
    </Card>
  );
}

export function WorkflowPage({ name, tab }: { name: string; tab?: string | undefined }): ReactNode {
  return (
    <DefinitionPage
      definition={definitionOf(name)}
      tab={tab}
      tabs={{ run: (workflow) => <RunTab key={workflow.id} workflow={workflow} /> }}
      side={(workflow) => workflow && <Summary workflow={workflow} />}
    />
  );
}
