/** The settings of a GitHub integration, and what a task may ask of one. */
import { AdapterError, z, type Prospect } from '../adapter.js';

const REPOSITORY = String.raw`[\w-]{1,100}/(?!\.\.?(?:[/#]|$))[\w.-]{1,100}`;
const ISSUE = new RegExp(
  String.raw`^(?:https://[^/]+/(${REPOSITORY})/issues/|(${REPOSITORY})?#)?([1-9]\d{0,9})$`,
);

const repository = z.string().regex(new RegExp(`^${REPOSITORY}$`), 'give OWNER/NAME');
const ref = z
  .string()
  .regex(/^(?!.*\.\.)(?![/.])[^\s~^:?*[\\]{1,250}$/, "give a branch's name, a tag or a commit");

export const settingsSchema = z.strictObject({
  /** The only one that tasks may use. Without it they name any that the token can reach. */
  repository: repository.optional(),
  /** A workflow runs from a branch, with the repository's secrets, before any person has looked at it. */
  allow_workflows: z.boolean().default(false),
});

export const readOptionsSchema = z.strictObject({
  repository: repository.optional(),
  issue: z.coerce.string().regex(ISSUE, "give its number, OWNER/NAME#NUMBER, or the issue's URL").optional(),
  ref: ref.optional(),
  files: z.boolean().default(true),
});

export const publishOptionsSchema = z.strictObject({
  repository: repository.optional(),
  base: ref.optional(),
  title: z.string().trim().min(1).max(200).optional(),
  draft: z.boolean().default(false),
  closes: z.boolean().default(false),
});

export type Settings = z.output<typeof settingsSchema>;
export type ReadOptions = z.output<typeof readOptionsSchema>;
export type PublishOptions = z.output<typeof publishOptionsSchema>;

export interface Origin {
  readonly repository: string | undefined;
  readonly issue: number | undefined;
  readonly ref: string | undefined;
}

export function originOf({ repository: named, issue = '', ref: given }: Partial<ReadOptions>): Origin {
  const [, inUrl, inText, number] = ISSUE.exec(issue) ?? [];
  const own = inUrl ?? inText;
  if (own && named && own.toLowerCase() !== named.toLowerCase())
    throw new AdapterError(`The issue is in ${own}, and not in ${named}.`, {
      remedy: 'Give only the issue.',
    });
  return { repository: own ?? named, issue: number ? Number(number) : undefined, ref: given };
}

/** What a task read counts only if it read it through the same integration. */
export function originOfTask(input: Prospect['input'], integration: string): Origin {
  return originOf((input?.from === integration && readOptionsSchema.safeParse(input.options).data) || {});
}

export function chooseRepository({ repository: only }: Settings, wanted = only): string {
  if (!wanted)
    throw new AdapterError('No repository is named.', { remedy: 'Give the option repository=OWNER/NAME.' });
  if (only && only.toLowerCase() !== wanted.toLowerCase())
    throw new AdapterError(`This integration is only for ${only}.`, { remedy: `Add another for ${wanted}.` });
  return wanted;
}
