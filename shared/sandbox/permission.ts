/** Node's permission model: the flags that turn it on, and the commands that it can hold. */
import { parseNodeCommand, type NodeFlag } from '../checks/node-command.js';
import type { Step } from '../checks/plan.js';
import { runtimeFile, runtimeFolder } from './runtime-files.js';

/** Others may grant permissions, or touch files before the model is on, as `--env-file` does. */
const SAFE_FLAG =
  /^(-[Ccepr]|--(check|conditions|disable-warning|enable-source-maps|eval|experimental-(detect-module|require-module|test-module-mocks|test-snapshots|vm-modules)|expose[-_]gc|import|input-type|max[-_]old[-_]space[-_]size|no-(deprecation|warnings)|print|require|stack-trace-limit|test-(force-exit|name-pattern|only|skip-pattern|timeout)|throw-deprecation|trace-(deprecation|uncaught|warnings)|unhandled-rejections|version)|-v)$/;
/** The loader, the C library, OpenSSL and Node read these before the model is on. */
const UNSAFE_VARIABLE =
  /^(LD_|DYLD_|GCONV_|GLIBC_|LOCPATH|MALLOC_|OPENSSL_|SSL_|ICU_|UV_|NODE_(?!ENV$|OPTIONS$|NO_WARNINGS$))/;

export function permissionFlags(root: string): string[] {
  const knows = (flag: string): boolean => process.allowedNodeEnvironmentFlags.has(flag);
  return [
    knows('--permission') ? '--permission' : '--experimental-permission',
    `--allow-fs-read=${root}`,
    `--allow-fs-read=${runtimeFolder()}`,
    `--allow-fs-write=${root}`,
    // node:sqlite opens files without asking the model.
    ...(knows('--no-experimental-sqlite') ? ['--no-experimental-sqlite'] : []),
    `--require=${runtimeFile('guard.cjs')}`,
  ];
}

function unsafeSetting(flags: readonly NodeFlag[], env: Step['env']): string | undefined {
  const options = env.NODE_OPTIONS ?? '';
  // Node's own reading of quotes could find flags where we see none.
  if (/["\\]/.test(options)) return 'NODE_OPTIONS';
  const inherited = parseNodeCommand(options.split(' ').filter(Boolean));
  if (inherited.operands.length > 0) return 'NODE_OPTIONS';

  const isUnsafe = ({ name, value }: NodeFlag): boolean =>
    !SAFE_FLAG.test(name) || value?.startsWith('-') === true;
  return (
    [...flags, ...inherited.flags].find(isUnsafe)?.name ??
    Object.keys(env).find((name) => UNSAFE_VARIABLE.test(name))
  );
}

/** The part of a step that the permission model cannot hold, if there is one. */
export function beyondPermissionModel(step: Step): string | undefined {
  switch (step.kind) {
    case 'node': {
      // `node inspect` starts a debugger, not a script.
      if (step.command.operands[0] === 'inspect') return 'node inspect';
      const setting = unsafeSetting(step.command.flags, step.env);
      return setting === undefined ? undefined : `node with ${setting}`;
    }
    case 'framework':
      return step.framework;
    case 'program':
      return step.words.join(' ').slice(0, 100);
    default:
      return undefined;
  }
}
