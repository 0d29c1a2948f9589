export interface NodeFlag {
  readonly name: string;
  readonly value: string | undefined;
}

export interface NodeCommand {
  readonly isTest: boolean;
  readonly flags: readonly NodeFlag[];
  /** The tests to run, or else the script and its arguments. */
  readonly operands: readonly string[];
}

const TAKES_VALUE =
  /^(-[Cepr]|--(conditions|disable-warning|env-file(-if-exists)?|eval|import|input-type|(experimental-)?loader|print|require|run|test-(concurrency|coverage-\w+|global-setup|isolation|name-pattern|reporter(-destination)?|shard|skip-pattern|timeout)))$/;

/** Flags for what the sandbox does in its own way: reporting, scheduling files and stripping types. */
const REPLACED =
  /^--(test|test-reporter(-destination)?|test-concurrency|experimental-(test-coverage|strip-types|transform-types))$/;
const LOADS_MODULE = /^(-r|--(require|import|(experimental-)?loader))$/;
const TYPESCRIPT_LOADER = /^(tsx|ts-node)(\/|$)/;
const NEEDS_WHOLE_SUITE = /^--test-(coverage-\w+|global-setup|shard)$/;
const FILTERS_TESTS = /^--test-(name-pattern|skip-pattern|only)$/;

function isReplaced({ name, value = '' }: NodeFlag): boolean {
  return REPLACED.test(name) || (LOADS_MODULE.test(name) && TYPESCRIPT_LOADER.test(value));
}

export function parseNodeCommand(args: readonly string[]): NodeCommand {
  const flags: NodeFlag[] = [];
  const operands: string[] = [];
  const isTest = (): boolean => flags.some(({ name }) => name === '--test');

  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') {
      operands.push(...rest.splice(0));
    } else if (word.startsWith('-')) {
      const [name = word, value] = word.split(/=(.*)/s);
      flags.push({ name, value: value ?? (TAKES_VALUE.test(name) ? rest.shift() : undefined) });
    } else {
      // What follows a script belongs to the script.
      operands.push(word, ...(isTest() ? [] : rest.splice(0)));
    }
  }
  return { isTest: isTest(), flags: flags.filter((flag) => !isReplaced(flag)), operands };
}

export function formatFlag({ name, value }: NodeFlag): string[] {
  if (value === undefined) return [name];
  return name.startsWith('--') ? [`${name}=${value}`] : [name, value];
}

/** Whether the flags mean something only to a `node --test` that sees every file at once. */
export function needsWholeSuite(flags: readonly NodeFlag[]): boolean {
  return flags.some(({ name }) => NEEDS_WHOLE_SUITE.test(name));
}

export function filtersTests(flags: readonly NodeFlag[]): boolean {
  return flags.some(({ name }) => FILTERS_TESTS.test(name));
}

export function loadsModule({ name }: NodeFlag): boolean {
  return LOADS_MODULE.test(name);
}

/** The modules that flags such as `--import` load before the script. */
export function preloadedBy(flags: readonly NodeFlag[]): string[] {
  return flags.filter(loadsModule).map(({ value = '' }) => value);
}
