import { isContextOverflow, type Rejection } from './faults.js';

/** How one model at one endpoint departs from the usual request. Empty means not at all. */
export interface Dialect {
  /** The name to send, when the server has its own for its sole model. */
  readonly model?: string;
  /** Default: `max_tokens`, because some servers accept the newer name and ignore it. */
  readonly capField?: 'max_tokens' | 'max_completion_tokens';
  /** The highest output cap that the model accepts. */
  readonly maxCap?: number;
  /** Default: `json_schema`. The others describe the schema in the prompt. */
  readonly format?: 'json_object' | 'prompt';
  readonly noStream?: true;
  readonly noStreamOptions?: true;
  readonly noEncryptedReasoning?: true;
  /** The endpoint refuses to be sent back the fields that it added to a message. */
  readonly noMessageFields?: true;
  /** The endpoint refuses a history in which a tool call's arguments are not a JSON object. */
  readonly noBrokenArguments?: true;
  /** The model takes tools only with its reasoning turned off. */
  readonly noReasoningWithTools?: true;
  /** Keeps OpenRouter from choosing a host that would ignore the cap, tools or format. */
  readonly requireParameters?: true;
  /**
   * How its prompt cache is addressed: by a `key`, by a key and a `breakpoint` after the system text, or, for Claude,
   * by `cache_control`. Default: `none`, since most servers cache unasked and some refuse unknown fields.
   */
  readonly cacheHint?: 'none' | 'key' | 'breakpoint' | 'cache_control';
}

/** What a refused request used. Only these can be the cause. */
export interface Sent {
  readonly dialect: Dialect;
  readonly cap: number;
  readonly format: boolean;
  readonly tools: boolean;
}

type Rule = (complaint: string, sent: Sent) => Dialect | false;

const SMALLEST_CAP = 256;
const UNKNOWN_FIELD =
  /(unknown|unrecogni[sz]ed|unsupported|unexpected|extra|additional).{0,20}(field|param|arg|propert|input|key)/i;

const weakerFormat = ({ dialect, format }: Sent): Dialect | false =>
  format && dialect.format !== 'prompt' && { format: dialect.format ? 'prompt' : 'json_object' };

const lowerCap: Rule = (complaint, { cap }) => {
  if (!/max_?(completion_|output_)?tokens/i.test(complaint)) return false;
  if (!/too (large|high|big)|at most|less than|exceed|maximum|range|<=/i.test(complaint)) return false;
  const numbers = complaint.match(/(?<![\w.-])\d+(?![\w-])/g) ?? [];
  const limits = numbers.map(Number).filter((limit) => limit >= SMALLEST_CAP && limit < cap);
  return limits.length > 0 && { maxCap: Math.max(...limits) };
};

/** The cap is renamed or lowered but never dropped: the budget depends on it. */
const renameCap: Rule = (complaint, { dialect: { capField = 'max_tokens' } }) =>
  complaint.includes(capField) && {
    capField: capField === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens',
  };

const brokenArguments: Rule = (complaint) =>
  /(tool.?call|function).{0,40}arguments|arguments.{0,40}json/i.test(complaint) && {
    noBrokenArguments: true,
  };

/** In order of how surely the complaint names its cause. */
const RULES: readonly Rule[] = [
  (complaint) => /breakpoint/i.test(complaint) && { cacheHint: 'key' },
  (complaint) => /prompt.?cach|cache.control/i.test(complaint) && { cacheHint: 'none' },
  (complaint) => /stream_options|include_usage/.test(complaint) && { noStreamOptions: true },
  (complaint, sent) =>
    /response.format|text\.format|json.(schema|object|mode)|structured output/i.test(complaint) &&
    weakerFormat(sent),
  lowerCap,
  renameCap,
  (complaint, { tools }) => tools && complaint.includes('reasoning_effort') && { noReasoningWithTools: true },
  (complaint) => /encrypted.content.{0,40}not supported/i.test(complaint) && { noEncryptedReasoning: true },
  (complaint) =>
    /messages.{0,80}(reasoning|annotations)|reasoning_content/i.test(complaint) && { noMessageFields: true },
  (complaint) => /\bstream(ing)?\b/i.test(complaint) && { noStream: true },
  brokenArguments,
  (complaint, sent) => /schema|grammar/i.test(complaint) && weakerFormat(sent),
  (complaint) => UNKNOWN_FIELD.test(complaint) && { cacheHint: 'none' },
  (complaint) => UNKNOWN_FIELD.test(complaint) && { noStreamOptions: true },
  (complaint, sent) => UNKNOWN_FIELD.test(complaint) && weakerFormat(sent),
];

/** No shorter prompt helps when the cap alone fills most of the window. */
const fitCapToWindow: Rule = (complaint, { cap }) => {
  const half = Math.floor(Number(/maximum context length is (\d+)/i.exec(complaint)?.[1]) / 2);
  return /max_tokens|in the (completion|output)/.test(complaint) && cap > half && { maxCap: half };
};

function rulesFor(rejection: Rejection): readonly Rule[] {
  if (isContextOverflow(rejection)) return [fitCapToWindow];
  switch (rejection.status) {
    case 400:
    case 422:
      return RULES;
    case 404: // OpenRouter, when no host takes every parameter.
      return [
        (complaint, sent) => complaint.includes('requested parameters') && weakerFormat(sent),
        (complaint) => /no endpoints/i.test(complaint) && { cacheHint: 'none' },
      ];
    case 500: // llama.cpp, when it cannot read the history.
      return [brokenArguments];
    default:
      return [];
  }
}

/** The changes that might get a refused request accepted, likeliest first. */
export function adaptations(rejection: Rejection, sent: Sent): Dialect[] {
  return rulesFor(rejection)
    .map((rule) => rule(rejection.complaint, sent))
    .filter((change) => change !== false);
}
