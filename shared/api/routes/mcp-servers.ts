/** Only the deployment's own key says which program runs on its host, and which secret goes to which address. */
import { invalidInput, MusterError } from '../../errors.js';
import { SERVER_NAME } from '../../mcp/names.js';
import {
  isOpenTo,
  NO_COMMANDS,
  serverDeletionSchema,
  serverSettingsSchema,
  serverViewSchema,
  type ServerView,
} from '../../mcp/server.js';
import { deleteServer, listServers, readServer, saveServer, type Server } from '../../mcp/store.js';
import { pageQueryOf, pageView } from '../paging.js';
import { route, type Caller, type Route } from '../route.js';
import { pageQuerySchema, pageSchema } from '../schemas/common.js';

function viewOf({ name, settings }: Server, { key }: Caller): ServerView {
  return {
    name,
    transport: settings.url ? 'http' : 'stdio',
    settings: key.role === 'owner' ? settings : null,
  };
}

export const mcpServerRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/mcp-servers',
    name: 'listMcpServers',
    summary: "List the MCP servers that the project's agents may use, by name",
    query: pageQuerySchema,
    response: pageSchema(serverViewSchema),
    async handle({ query }, caller) {
      const { ports, key, project } = caller;
      const isShown = ({ settings }: Server): boolean => key.role === 'owner' || isOpenTo(settings, project);
      const page = await listServers(ports.records, pageQueryOf(query), isShown);
      return pageView({ ...page, items: page.items.map((server) => viewOf(server, caller)) });
    },
  }),
  route({
    method: 'put',
    path: '/mcp-servers/{server}',
    name: 'putMcpServer',
    summary: 'Add an MCP server, or replace its settings',
    role: 'owner',
    body: serverSettingsSchema,
    response: serverViewSchema,
    async handle({ params: { server: name }, body: settings }, caller) {
      if (!SERVER_NAME.test(name))
        throw invalidInput([
          {
            field: 'name',
            message: 'give up to 24 lower-case letters, digits and hyphens, and a letter first',
          },
        ]);
      if (settings.command && !caller.runsMcpCommands)
        throw invalidInput([{ field: 'command', message: NO_COMMANDS }]);
      await saveServer(caller.ports.records, { name, settings });
      return viewOf({ name, settings }, caller);
    },
  }),
  route({
    method: 'delete',
    path: '/mcp-servers/{server}',
    name: 'deleteMcpServer',
    summary: 'Remove an MCP server, from its next call on',
    role: 'owner',
    response: serverDeletionSchema,
    async handle({ params: { server: name } }, { ports }) {
      if (!(await readServer(ports.records, name)))
        throw new MusterError('not_found', `There is no MCP server "${name}".`);
      await deleteServer(ports.records, name);
      return { name, deleted: true } as const;
    },
  }),
];
