import { repeated, text } from '../input/flags.js';
import { withExamples, type Definer } from './define.js';

export function defineIntegrations({ group }: Definer): void {
  const { defineClient } = group(
    'integrations',
    "manage the project's links to GitHub, Notion and other services",
  );
  const handler = (name: 'add' | 'list' | 'check' | 'remove') => async () =>
    (await import('../commands/integrations.js'))[name];

  withExamples(
    defineClient('add <name>', 'add or replace an integration, and try it', handler('add'))
      .option('--kind <kind>', 'its adapter (default: its name)', text)
      .option('--url <url>', "the service's base URL (default: the adapter's)", text)
      .option('--token <secret>', 'the name of the secret that holds a bearer token', text)
      .option(
        '--auth <fields>',
        "another way to authenticate, as 'type=basic,username=...,password=SECRET_NAME'",
        text,
      )
      .option('--set <name=value>', 'a setting; a value that is JSON is read as that (repeatable)', repeated)
      .option(
        '--secret <slot=name>',
        'another secret that its adapter takes, by name (repeatable)',
        repeated,
      ),
    'muster integrations add github --token INTEGRATION_GITHUB_TOKEN --set repository=acme/shop',
    'muster integrations add wiki --url https://wiki.example.com --auth type=header,name=X-Key,value=INTEGRATION_WIKI',
  );
  withExamples(defineClient('list', 'list the integrations', handler('list')), 'muster integrations list');
  withExamples(
    defineClient('check <name>', "try an integration's access to its service", handler('check')),
    'muster integrations check github',
  );
  withExamples(
    defineClient('remove <name>', 'remove an integration', handler('remove')),
    'muster integrations remove wiki',
  );
}
