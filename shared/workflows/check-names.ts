/** Checks the names that a workflow's texts and expressions use, and gathers them. */
import type { Fault } from '../definitions/document.js';
import { quoted, suggest } from '../definitions/suggest.js';
import { typeCheckFor, usesOf, type TypeCheck, type Use } from './expression.js';
import type { InputSpec } from './schema.js';
import { placeholdersIn } from './text.js';

type Path = Fault['path'];

/** What may be named in one place. */
export interface Scope {
  readonly steps: ReadonlySet<string>;
  /** `item`, `index` and `iteration`, where they apply. */
  readonly locals: readonly string[];
}

const MAX_PLACEHOLDERS = 200;
const CEL_TYPE_NAMES = ['bool', 'int', 'double', 'string', 'list', 'map', 'cel'];
/** The field that a step needs for each local name to be known in it. */
const HOMES: Readonly<Partial<Record<string, string>>> = {
  item: 'for_each',
  index: 'for_each',
  iteration: 'repeat',
};

export class NameCheck {
  readonly faults: Fault[] = [];
  /** Each input that is used, and whether some expression asks if it is there. */
  readonly usedInputs = new Map<string, boolean>();
  readonly #typeCheck: TypeCheck;

  constructor(private readonly declared: readonly InputSpec[] | undefined) {
    this.#typeCheck = typeCheckFor(declared);
  }

  /** Gives the steps that it reads. */
  text(path: Path, text: unknown, scope: Scope): string[] {
    if (typeof text === 'object' && text !== null)
      return Object.entries(text).flatMap(([key, inner]) =>
        this.text([...path, Array.isArray(text) ? Number(key) : key], inner, scope),
      );
    const placeholders = typeof text === 'string' ? placeholdersIn(text) : [];
    if (placeholders.length > MAX_PLACEHOLDERS)
      return this.#refuse({ path, message: `has more than ${MAX_PLACEHOLDERS} placeholders; use fewer` });
    return placeholders.flatMap(({ path: names, text: at }) => {
      const problem =
        names.length === 0
          ? `${quoted(at)} is not a plain name; write it as in {{ inputs.x }}`
          : this.#problemWith({ path: names }, scope, 'text');
      if (!problem) return stepsIn([{ path: names }]);
      return this.#refuse({ path, at, message: `${problem} (for the text itself, write \\{{)` });
    });
  }

  /** Gives the steps that it reads. */
  expression(path: Path, source: unknown, wanted: Parameters<TypeCheck>[1], scope: Scope): string[] {
    if (typeof source !== 'string') return [];
    const found = usesOf(source);
    if ('problem' in found) return this.#refuse({ path, message: found.problem });
    for (const use of found.uses) {
      const message = this.#problemWith(use, scope, 'expression');
      const at = use.path.slice(0, 2).join('.');
      if (message) return this.#refuse({ path, message, ...(source.includes(at) && { at }) });
    }
    const message = this.#typeCheck(source, wanted);
    return message ? this.#refuse({ path, message }) : stepsIn(found.uses);
  }

  #refuse(fault: Fault): [] {
    this.faults.push(fault);
    return [];
  }

  #problemWith(
    { path, isTested = false }: Use,
    scope: Scope,
    within: 'text' | 'expression',
  ): string | undefined {
    const [root = '', name, field = ''] = path;
    if (root === 'inputs') {
      if (name === undefined) return 'names no input; write inputs.NAME';
      this.usedInputs.set(name, isTested || this.usedInputs.get(name) === true);
      const known = this.declared?.map((input) => input.name);
      if (!known || known.includes(name)) return undefined;
      return `${quoted(name)} is not declared in inputs; ${known.length > 0 ? suggest(name, known) : 'declare it'}`;
    }
    if (root === 'subtasks') {
      if (name === undefined) return 'names no subtask; write subtasks.ID.output';
      if (!scope.steps.has(name))
        return `${quoted(name)} is not a subtask that can be read here; ${suggest(name, [...scope.steps])}`;
      const fields = within === 'text' ? ['output'] : ['output', 'status'];
      if (fields.includes(field) && path.length === 3) return undefined;
      return `${quoted(path.join('.'))} is unknown; write subtasks.${name}.${fields.join(' or .')}`;
    }
    if (scope.locals.includes(root) || (CEL_TYPE_NAMES.includes(root) && within === 'expression'))
      return undefined;
    if (Object.hasOwn(HOMES, root))
      return `${quoted(root)} is known only within a step that has ${HOMES[root] ?? ''}; remove it`;
    return `${quoted(root)} is an unknown name; write inputs.${root} for an input, or subtasks.ID.output`;
  }
}

function stepsIn(uses: readonly Use[]): string[] {
  return uses.flatMap(({ path: [root, name] }) => (root === 'subtasks' && name !== undefined ? [name] : []));
}
