import type {
  ServerDeletion as McpServerDeletion,
  ServerRequest as McpServerRequest,
  ServerView as McpServer,
} from '../../shared/mcp/server.js';
import { itemsOf, Methods } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page, PageQuery } from './types.js';

export type { McpServer, McpServerDeletion, McpServerRequest };

/** The MCP servers whose tools agents can be granted. Changing them needs the deployment's own key. */
export class McpServerMethods extends Methods {
  putMcpServer(name: string, body: McpServerRequest, options?: RequestOptions): Promise<McpServer> {
    return this.transport.json('PUT', ['mcp-servers', name], { body, ...options });
  }

  /** One page of servers, by name. */
  listMcpServers(query?: PageQuery, options?: RequestOptions): Promise<Page<McpServer>> {
    return this.transport.json('GET', ['mcp-servers'], { query, ...options });
  }

  iterateMcpServers(query?: PageQuery, options?: RequestOptions): AsyncGenerator<McpServer> {
    return itemsOf((cursor) => this.listMcpServers({ ...query, cursor }, options), query?.cursor);
  }

  deleteMcpServer(name: string, options?: RequestOptions): Promise<McpServerDeletion> {
    return this.transport.json('DELETE', ['mcp-servers', name], { ...options });
  }
}
