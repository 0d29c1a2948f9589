import { defineAdapter, type Adapter, type Connection } from '../adapter.js';
import { clientOf, ENTERPRISE_ADVICE, explaining, ifMissing, openRepository, waitAfter } from './client.js';
import {
  publishOptionsSchema,
  readOptionsSchema,
  settingsSchema,
  type PublishOptions,
  type ReadOptions,
  type Settings,
} from './options.js';
import { findDestination, publish } from './pull-request.js';
import { read } from './read.js';

async function check(connection: Connection<Settings>): Promise<string> {
  const { url, settings } = connection;
  if (settings.repository === undefined) {
    await clientOf(connection)
      .request('GET /meta')
      .catch(ifMissing(`${url} is not GitHub's API.`, ENTERPRISE_ADVICE));
    return 'GitHub accepts the token. Its access to a repository is tried when a task names one.';
  }
  const { fullName, isReadOnly } = await openRepository(connection, settings.repository);
  return `The token can see ${fullName}${isReadOnly ? ', but cannot publish to it' : ''}.`;
}

const adapter: Adapter<Settings, PublishOptions, ReadOptions> = defineAdapter({
  kind: 'github',
  url: 'https://api.github.com',
  needsAuth: true,
  settings: settingsSchema,
  check: (connection) => explaining(() => check(connection)),
  // Git's objects are named by their contents, and one that no branch holds does no harm.
  isRepeatable: (_, { pathname }) => /\/git\/(blobs|trees|commits)$/.test(pathname),
  waitAfter,
  input: { options: readOptionsSchema, read: (...given) => explaining(() => read(...given)) },
  publisher: {
    options: publishOptionsSchema,
    admit: (...given) => explaining(() => findDestination(...given)),
    publish: (...given) => explaining(() => publish(...given)),
  },
});

export default adapter;
