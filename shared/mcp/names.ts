/** An agent knows the tool TOOL of the MCP server SERVER as `SERVER__TOOL`. No built-in name has two underscores together. */

const SEPARATOR = '__';
/** What every model provider accepts as the name of a tool. */
const OFFERABLE = /^[\w-]{1,64}$/;

export const SERVER_NAME = /^[a-z][a-z0-9-]{0,23}$/;

export function serverOf(name: string): string | undefined {
  const server = name.slice(0, Math.max(0, name.indexOf(SEPARATOR)));
  return SERVER_NAME.test(server) ? server : undefined;
}

/** MCP allows characters, and lengths, that providers do not. */
export function offeredName(server: string, tool: string): string {
  return `${server}${SEPARATOR}${tool.replace(/[^\w-]/g, '_')}`.slice(0, 64);
}

/** `SERVER__TOOL` grants one tool. With a `*` at its end, it grants all whose names begin so. */
export function isMcpGrant(grant: string): boolean {
  return (
    serverOf(grant) !== undefined && !grant.endsWith(SEPARATOR) && OFFERABLE.test(grant.replace(/\*$/, ''))
  );
}

export function matchesTool(pattern: string, name: string): boolean {
  return pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
}
