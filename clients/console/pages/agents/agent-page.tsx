import { Cpu } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Agent } from '../../../sdk/index.js';
import { DialogAction } from '../../ui/action.js';
import { Facts } from '../../ui/facts.js';
import { Field, optionalTextIn } from '../../ui/field.js';
import { number } from '../../ui/format.js';
import { Card } from '../../ui/page.js';
import { DefinitionPage } from '../definitions/definition-page.js';
import type { Definition } from '../definitions/kind.js';

const STARTER = `role: analysis
# The planner chooses it by this.
description: for summaries that a busy reader can act on
tools: [read_file, list_files, escalate]
prompt: |
  Summarise what you are given in five bullet points at most.
`;

function definitionOf(name: string): Definition<Agent> {
  return {
    section: 'agents',
    name,
    starter: STARTER,
    methods: (muster) => ({
      get: (options) => muster.getAgent(name, {}, options),
      put: (text, if_version) => muster.putAgent(name, text, { if_version }),
      validate: (text, options) => muster.validateAgent(name, text, options),
      remove: (if_version) => muster.deleteAgent(name, { if_version }),
      versions: (cursor, options) => muster.listAgentVersions(name, { cursor }, options),
      diff: (to, options) => muster.diffAgent(name, { to }, options),
      restore: (version) => muster.restoreAgent(name, { version }),
    }),
  };
}

function ModelAction({ agent }: { agent: Agent }): ReactNode {
  return (
    <DialogAction
      icon={Cpu}
      needs="admin"
      title={`Choose the model of ${agent.name}`}
      fields={
        <Field label="Model" hint="Leave it blank for the deployment's model for this role.">
          <input name="model" defaultValue={agent.model} spellCheck={false} />
        </Field>
      }
      submitLabel="Save a new version"
      submit={async (muster, form) => {
        const { withModel } = await import('./with-model.js');
        return muster.putAgent(agent.name, withModel(agent, optionalTextIn(form, 'model')), {
          if_version: agent.version,
        });
      }}
    >
      Change the model
    </DialogAction>
  );
}

function Summary({ agent }: { agent: Agent }): ReactNode {
  const { effective_model, model, runner, role, skills, tools, max_turns, max_output_tokens } = agent;
  return (
    <Card title="As saved" actions={!runner && <ModelAction agent={agent} />}>
      <Facts
        of={{
          Model: runner ? 'That of an outside runner' : (effective_model ?? 'None is set up'),
          'Chosen by': !runner && (model ? 'This definition' : "The deployment's settings"),
          Role: role,
          Skills: skills.join(', '),
          Tools: tools.join(', '),
          Limits: `${max_turns} turns of ${number(max_output_tokens)} tokens`,
        }}
      />
    </Card>
  );
}

export function AgentPage({ name, tab }: { name: string; tab?: string | undefined }): ReactNode {
  return (
    <DefinitionPage
      definition={definitionOf(name)}
      tab={tab}
      side={(agent) => agent && <Summary agent={agent} />}
    />
  );
}
