/** What is typed at the command line, set in the environment, or shown on a terminal. */
import { InvalidArgumentError } from 'commander';
import { parseCheck } from '../../../clients/cli/input/check.js';
import { integrationIn } from '../../../clients/cli/input/fields.js';
import { days, dollars, integer, moment } from '../../../clients/cli/input/flags.js';
import { inputsOf } from '../../../clients/cli/input/workflow-inputs.js';
import { oneLine } from '../../../clients/cli/output/terminal.js';
import { IgnoreRules } from '../../../clients/cli/project/ignore-rules.js';
import { matcherOf } from '../../../shared/checks/globs.js';
import { readNpmrc } from '../../../shared/environments/registries.js';
import { hasStrayReference, secretsNamedIn } from '../../../shared/mcp/secrets.js';
import { parseSettings } from '../../../shared/settings.js';
import type { Parser, Parsers } from '../fuzzing.js';

const flag = (read: Parser['read'], ...samples: string[]): Parser => ({
  read,
  samples,
  refusal: InvalidArgumentError,
});

const setting = (name: string, ...samples: string[]): Parser => ({
  read: (text) => parseSettings({ [name]: text }),
  samples,
});

export const COMMAND_LINE: Parsers = {
  'whole numbers': flag(integer(-5), '200_000', '-3'),
  dollars: flag(dollars, '$2.50', '.5'),
  days: flag(days, '1.5d', 'never'),
  'spans and times': flag(moment, '90d', '2030-01-31', '2030-01-31T12:00:00.5+01:00'),
  '--check': { read: parseCheck, samples: [`node --test "a b" 'c' && npm t 2>&1`, 'A=1 x | y \\"'] },
  globs: {
    read: (glob) => matcherOf([`p/${glob}`])(`p/${'a'.repeat(200)}`),
    samples: ['**/*a*.{b,c}', '(a|aa)[a]{a,a}*a@(a)b'],
  },
  '--input': { read: (text) => inputsOf({ input: [text] }), samples: ['bug=It fails', 'n:={"a":[1]}'] },
  '--publish': {
    read: (text) => integrationIn(text, '--publish'),
    samples: ['github:draft=true, title=a,b', 'wiki:{"a":1}'],
  },
  prices: setting('MODEL_PRICES', 'gpt=1.25/10, ollama/x:7b=0/.5'),
  'allowed hosts': setting('MUSTER_ALLOW_HOSTS', 'localhost:80, [::1]'),
  'base URLs': setting('OPENAI_BASE_URL', 'http://127.0.0.1:8080/v1'),
  'references to secrets': {
    read: (text) => [secretsNamedIn(text), hasStrayReference(text)],
    samples: ['Bearer ${MCP_TOKEN}'],
  },
  '.npmrc': { read: readNpmrc, samples: ['; a\n@a:registry = "http://r.test/"\n//r.test/:_authToken=x\n'] },
  'ignore files': {
    read(text) {
      const rules = new IgnoreRules();
      for (const folder of ['', 'src/']) rules.add(folder, text);
      return rules.ignores('src/deep/a.log');
    },
    samples: ['# a\n*.log\n!/keep[0-9].log\nbuild/\n**/x\\ \n'],
    maxCharacters: 2_000,
  },
  'terminal escapes': { read: oneLine, samples: ['a\x1b[1;31mb\x1b]8;;http://a.test\x07c\u202e\n'] },
};
