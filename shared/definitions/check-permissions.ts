/** A rule or a check that misspells a tool would never apply, and nothing else would say so. */
import type { AgentFields } from '../agents/definition.js';
import { TOOLS } from '../agents/tools/registry.js';
import { matchesTool, serverOf } from '../mcp/names.js';
import type { Fault } from './document.js';
import { quoted, suggest } from './suggest.js';

function unknownTools(path: Fault['path'], patterns: readonly string[] = []): Fault[] {
  const known = [...TOOLS.keys()];
  return patterns.flatMap((pattern, index) =>
    serverOf(pattern) !== undefined || known.some((name) => matchesTool(pattern, name))
      ? []
      : {
          path: [...path, 'tools', index],
          message: `${quoted(pattern)} is neither a built-in tool nor of the form SERVER__TOOL; ${suggest(pattern, known)}`,
        },
  );
}

export function permissionFaults({ permissions, checks }: AgentFields, name: string): Fault[] {
  const faults = [
    ...permissions.flatMap(({ tools }, index) => unknownTools(['permissions', index], tools)),
    ...(checks?.after_tool ?? []).flatMap(({ tools }, index) =>
      unknownTools(['checks', 'after_tool', index], tools),
    ),
  ];
  const hiding = permissions.findIndex(({ effect, read }) => read && effect !== 'allow');
  if (name === 'reviewer' && hiding >= 0)
    faults.push({
      path: ['permissions', hiding, 'read'],
      isAtKey: true,
      message: 'the reviewer must see every file that it approves; remove this',
    });
  return faults;
}
