import { z } from 'zod';
import type { Saving } from '../../domain/cache-use.js';
import type { Denial } from '../../domain/denial.js';
import type { Remarks } from '../../domain/handoff.js';
import type { AgentRequest } from '../../domain/requests.js';
import type { StoredText } from '../../domain/stored-text.js';
import { MusterError } from '../../errors.js';
import { parseToolArguments } from '../../models/structured.js';
import type { ToolSpec } from '../../ports/models.js';
import type { Change } from '../../workspace/workspace.js';
import type { FileChangingTool } from '../can-write.js';
import type { AgentContext } from '../context.js';
import type { Access } from '../permissions.js';

/** A tool never changes the files itself. It returns its changes, which are journaled and then applied. */
export interface ToolResult {
  readonly text: string;
  readonly changes?: readonly Change[];
  /** Not all was done. A tool that did nothing throws a `ToolError` instead. */
  readonly failed?: boolean;
  /** The paths that it read or wrote, whose AGENTS.md the agent must now see. */
  readonly touched?: readonly string[];
  /** The addresses of the pages that it read. */
  readonly fetched?: readonly string[];
  /** Set if it was answered from a cache. */
  readonly saved?: Saving | undefined;
  /** The packages that it built without fault: by folder, the hash of all that went into each. */
  readonly built?: Readonly<Record<string, string>>;
  /** What it needs of the orchestrator. The model is told the response, in place of `text`. */
  readonly request?: AgentRequest;
  /** For the subtask's handoff. */
  readonly remarks?: Remarks;
  /** For the agent's memory. */
  readonly note?: string;
  /** Set if the agent's permissions kept some of its changes out. */
  readonly denial?: Omit<Denial, 'tool'> | undefined;
}

/** A result as the journal keeps it. */
export interface ToolRecord extends Omit<ToolResult, 'text' | 'touched'> {
  readonly tool: string;
  readonly text: StoredText;
  /** Nobody knows whether the call took effect. */
  readonly is_unknown?: boolean;
  /** The guides that were shown after it, and their text. */
  readonly guides?: readonly string[];
  readonly guide_text?: StoredText;
}

/** A path that a call names, for the agent's permissions to judge. */
export interface Target {
  readonly path: string;
  readonly access: Access;
  /** It is among a server's files, and not the task's. */
  readonly isOutside?: boolean;
}

type Availability = (context: Pick<AgentContext, 'web' | 'execution'>) => boolean;

/** What the rest of Muster must know of a tool. */
interface Traits {
  /** Default: always. Where it is not, the planner is told the phrase `without_NAME`. */
  readonly isAvailable?: Availability | undefined;
  /** Its result is a person's own word, and so is not marked as untrusted. */
  readonly isTrusted?: boolean | undefined;
  /** It sees and changes only the subtask's own files, so a result that used it may be cached. */
  readonly isSelfContained?: boolean;
  /** What only some roles have. An agent of any other is refused the tool when it is saved. */
  readonly needs?: 'sandbox' | 'linters';
}

export interface Tool extends Traits {
  /** Its description is the phrase `tool_NAME` of `tool-phrases.yaml`, unless it brings one. */
  readonly spec: Omit<ToolSpec, 'description'> & { readonly description?: string };
  /** It changes something outside Muster, and a second call could do so again. */
  readonly hasOutsideEffects?: boolean;
  /** Throws a `ToolError` for arguments that it cannot use. */
  targetsOf(rawArguments: string): readonly Target[];
  /** For a tool with outside effects: does all that can fail before its call is sent. */
  prepare?(context: AgentContext): Promise<unknown>;
  run(rawArguments: string, context: AgentContext): Promise<ToolResult>;
}

/** A mistake that the model can mend. Its message becomes the tool's result. */
export class ToolError extends MusterError {
  constructor(message: string) {
    super('invalid_input', message);
  }
}

/** A call that the agent may not make. It is audited. */
export class Denied extends ToolError {
  constructor(
    message: string,
    readonly denial: Omit<Denial, 'tool'>,
  ) {
    super(message);
  }
}

/** The call was sent, or may have been, and no answer came. */
export class UnknownOutcome extends ToolError {
  constructor(cause: string) {
    super(`The outcome of this call is unknown. ${cause}`);
  }
}

export function parseArguments<Arguments>(rawArguments: string, schema: z.ZodType<Arguments>): Arguments {
  const parsed = parseToolArguments(rawArguments, schema);
  if (!parsed.ok) throw new ToolError(parsed.problem);
  return parsed.value;
}

/** Tells the model of a web server's fault, which would otherwise end its attempt. */
export async function tellingFaults<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  try {
    return await work;
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof MusterError ? new ToolError(error.message) : error;
  }
}

/** These would cost tokens at every call. The rare model that breaks one is told then. */
const BOUNDS = [
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minimum',
  'exclusiveMinimum',
  'maximum',
  'pattern',
];

interface ResultWithoutChanges extends ToolResult {
  /** A tool that returns any must be in `CHANGES_FILES`, in `can-write.ts`, which keeps it from the reviewer. */
  readonly changes?: never;
}

/** `run_checks` only brings lockfiles up to date, which makes nobody an author. */
type ResultOf<Name> = Name extends FileChangingTool | 'run_checks' ? ToolResult : ResultWithoutChanges;

interface ToolDefinition<Name, Arguments> extends Traits {
  readonly name: Name;
  readonly parameters: z.ZodType<Arguments>;
  /** The paths that a call names. Default: none. */
  readonly targets?: (parsed: Arguments) => readonly Target[];
  readonly run: (parsed: Arguments, context: AgentContext) => Promise<ResultOf<Name>> | ResultOf<Name>;
}

export function builtInTool<Name extends string, Arguments>(
  definition: ToolDefinition<Name, Arguments>,
): Tool {
  const { name, parameters: schema, targets = () => [], run, ...traits } = definition;
  const { $schema, ...parameters } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ jsonSchema }) => BOUNDS.forEach((keyword) => Reflect.deleteProperty(jsonSchema, keyword)),
  });
  return {
    ...traits,
    spec: { name, parameters },
    targetsOf: (rawArguments) => targets(parseArguments(rawArguments, schema)),
    run: async (rawArguments, context) => run(parseArguments(rawArguments, schema), context),
  };
}
