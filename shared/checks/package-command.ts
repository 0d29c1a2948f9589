/** What a call of npm, pnpm, yarn or npx comes down to. */
export type PackageCommand =
  | {
      readonly kind: 'script';
      readonly name: string;
      readonly args: readonly string[];
      readonly folder: string;
      readonly ifPresent: boolean;
    }
  | { readonly kind: 'program'; readonly words: readonly string[] };

const MANAGERS = new Set(['npm', 'pnpm', 'yarn']);
const HARMLESS_FLAG = /^(-[sqy]|--(silent|quiet|yes|no|no-install|offline|if-present|loglevel=\w+))$/;
const FOLDER_FLAG = /^(?:-C|--prefix|--dir|--cwd)(?:=(.*))?$/;
const TEST_ALIASES = new Set(['test', 't', 'tst']);
const SPANS_PACKAGES = /^(turbo|lerna|workspaces?|-[rF]|-ws?|--(workspaces?|recursive|filter))$/;

/** Whether the call may run a script in other packages of a workspace, as `pnpm -r test` does. */
export function spansPackages(words: readonly string[]): boolean {
  return words.some((word) => SPANS_PACKAGES.test(word));
}

/** Whether the command installs only what the project declares, as `npm ci` does. */
export function installsDeclared([program = '', ...args]: readonly string[]): boolean {
  const verbs = args.filter((word) => !word.startsWith('-')).join(' ');
  const isBareYarn = program === 'yarn' && args.every((word) => /^--(frozen|immutable)/.test(word));
  return isBareYarn || (MANAGERS.has(program) && /^(ci|i|install)$/.test(verbs));
}

/** Undefined for anything else, such as `npm pack` or a run across workspaces. */
export function parsePackageCommand(
  [program = '', ...args]: readonly string[],
  hasScript: (name: string) => boolean,
): PackageCommand | undefined {
  if (program !== 'npx' && !MANAGERS.has(program)) return undefined;

  const words = program === 'npx' ? ['exec'] : [];
  let folder = '.';
  const rest = [...args];
  const hasTarget = (): boolean =>
    words.length > (/^(run|run-script|exec|dlx)$/.test(words[0] ?? '') ? 1 : 0);

  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const folderFlag = FOLDER_FLAG.exec(word);
    if (word === '--') words.push(...rest.splice(0));
    // Only npm goes on reading its own flags after the name of the script.
    else if (!word.startsWith('-') || (hasTarget() && program !== 'npm')) words.push(word);
    else if (folderFlag) folder = folderFlag[1] ?? rest.shift() ?? '.';
    else if (!HARMLESS_FLAG.test(word)) return undefined;
  }

  const [verb = '', ...operands] = words;
  const script = (name: string, scriptArgs: readonly string[]): PackageCommand => ({
    kind: 'script',
    name,
    args: scriptArgs,
    folder,
    ifPresent: args.includes('--if-present'),
  });
  if (TEST_ALIASES.has(verb)) return script('test', operands);
  if (verb === 'run' || verb === 'run-script') return script(operands[0] ?? '', operands.slice(1));
  if (verb === 'exec' || verb === 'dlx') {
    const [name = '', ...programArgs] = operands;
    const unversioned = name.replace(/(?<=.)@.*/, '');
    return folder === '.' ? { kind: 'program', words: [unversioned, ...programArgs] } : undefined;
  }
  if (program === 'npm') return undefined;
  if (hasScript(verb)) return script(verb, operands);
  return /^(vitest|jest|mocha|node|tsx)$/.test(verb) ? { kind: 'program', words } : undefined;
}
