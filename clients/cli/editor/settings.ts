/** `muster editor settings`: what to put in an editor's settings. It never holds a key. */
import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { stringify } from 'smol-toml';
import { MusterError } from '../../../shared/errors.js';
import type { ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { print, printJson, say } from '../output/terminal.js';
import type { EditorName } from '../usage/editor.js';

const KEY = 'MUSTER_API_KEY';

interface Launch {
  readonly command: string;
  readonly args: readonly string[];
}

interface Editor {
  readonly file: string;
  /** The key under which it lists its servers. */
  readonly list: string;
  readonly stdio: (launch: Launch) => object;
  readonly http: (url: string) => object;
}

const bearer = (reference: string): object => ({ headers: { Authorization: `Bearer ${reference}` } });

const EDITORS: Readonly<Record<EditorName, Editor>> = {
  'claude-code': {
    file: '.mcp.json',
    list: 'mcpServers',
    stdio: (launch) => launch,
    http: (url) => ({ type: 'http', url, ...bearer(`\${${KEY}}`) }),
  },
  codex: {
    file: '~/.codex/config.toml',
    list: 'mcp_servers',
    stdio: (launch) => launch,
    http: (url) => ({ url, bearer_token_env_var: KEY }),
  },
  cursor: {
    file: '.cursor/mcp.json',
    list: 'mcpServers',
    stdio: ({ command, args }) => ({ command, args: [...args, '--root', '${workspaceFolder}'] }),
    http: (url) => ({ url, ...bearer(`\${env:${KEY}}`) }),
  },
  opencode: {
    file: 'opencode.json',
    list: 'mcp',
    stdio: ({ command, args }) => ({ type: 'local', command: [command, ...args] }),
    http: (url) => ({ type: 'remote', url, oauth: false, ...bearer(`{env:${KEY}}`) }),
  },
  vscode: {
    file: '.vscode/mcp.json',
    list: 'servers',
    stdio: (launch) => ({ type: 'stdio', ...launch }),
    http: (url) => ({ type: 'http', url, ...bearer(`\${env:${KEY}}`) }),
  },
};

/** By absolute paths, since an editor that was started from a desktop has not the shell's PATH. */
function launchOf({ profile, data }: ClientFlags): Launch {
  const args = [realpathSync(process.argv[1] ?? ''), 'editor', 'serve'];
  if (profile !== undefined) args.push('--profile', profile);
  if (data !== undefined) args.push('--data', resolve(data));
  return { command: process.execPath, args };
}

function endpointOf(url: string): string {
  if (/^https?:\/\/[^?#@]+$/i.test(url) && URL.canParse(url)) return url.replace(/(\/mcp)?\/*$/, '/mcp');
  throw new MusterError(
    'invalid_input',
    "--url is not valid. Give the deployment's, such as http://127.0.0.1:7411.",
  );
}

export async function settings(
  _host: Host,
  flags: ClientFlags & { readonly url?: string },
  name: EditorName,
): Promise<number> {
  const { file, list, stdio, http } = EDITORS[name];
  const { url } = flags;
  const snippet = { [list]: { muster: url === undefined ? stdio(launchOf(flags)) : http(endpointOf(url)) } };
  say(`Add this to ${file}${url === undefined ? '' : `, and set ${KEY} where the editor starts`}:`);
  await (file.endsWith('.toml') && !flags.json ? print(stringify(snippet)) : printJson(snippet));
  return EXIT.ok;
}
