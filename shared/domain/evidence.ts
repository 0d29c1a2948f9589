import { z } from 'zod';
import { checkResultSchema, ranOnSchema } from './checks.js';
import { ROLES } from './roles.js';

/** How strong a package's evidence is, strongest first. */
export const assuranceSchema = z.enum(['user_checks', 'agent_checks', 'review_only', 'overridden']);

export type Assurance = z.infer<typeof assuranceSchema>;

export const findingSchema = z.object({ path: z.string().nullable(), message: z.string() });

export type Finding = z.infer<typeof findingSchema>;

export function describeFinding({ path, message }: Finding): string {
  return path ? `${path}: ${message}` : message;
}

export const scanSchema = z.object({
  name: z.string(),
  status: z.enum(['clean', 'found', 'not_run']),
  /** The tool and what it measured, or why it could not run. */
  detail: z.string(),
  findings: z.array(findingSchema),
});

/** What a tool, and no model, made of the files. */
export type Scan = z.infer<typeof scanSchema>;

export const MAX_LISTED_TESTS = 1_000;

export const testChangesSchema = z.object({
  /** Tests that pass, and failed without the work. A check that reaches no test runner stands for itself. */
  turned_green: z.array(z.string()),
  /** Tests that failed before the work and still do, as the user allowed. */
  waived: z.array(z.string()),
  /** Protected files that were changed, as the user allowed. */
  edited: z.array(z.string()),
});

export type TestChanges = z.infer<typeof testChangesSchema>;

export const validationSchema = z.object({
  /** The hash of the files that were judged. Evidence for other files counts for nothing. */
  files_sha256: z.string(),
  assurance: assuranceSchema,
  /** What is wrong with the files themselves, apart from any check. */
  findings: z.array(findingSchema),
  checks: z.array(checkResultSchema),
  tests: testChangesSchema,
  scans: z.array(scanSchema),
  /** A fix or a feature whose checks pass, but would have without it. */
  unproven: z.boolean(),
  /** Who is to mend the files, if they go back. Null if nobody has written any. */
  mender: z.object({ agent: z.string(), role: z.enum(ROLES) }).nullable(),
});

export type Validation = z.infer<typeof validationSchema>;

export const reviewSchema = z.object({
  files_sha256: z.string(),
  reviewer: z.string(),
  /** Set if the project has its own version of that agent. */
  reviewer_version: z.int().optional(),
  /** The hash of that agent's whole definition and of the templates that shape its prompts. */
  reviewer_sha256: z.string().optional(),
  /** Set if this is an earlier task's approval of the same files, for the same goal and checks. */
  reused: z.literal(true).optional(),
  /** Set under `MODEL_DRAFTS`, which asks for a verdict and no findings, and so makes for a weaker review. */
  verdict_only: z.literal(true).optional(),
  model: z.string(),
  ran_on: ranOnSchema.extend({ isolation: z.string() }).optional(),
  /** Changed files too long to be shown to the reviewer whole. It saw their ends, and could read the rest. */
  abridged: z.array(z.string()).optional(),
  /** The measurements that the reviewer was shown. */
  scans: z.array(scanSchema).optional(),
  verdict: z.enum(['approve', 'request_changes']),
  findings: z.array(findingSchema),
});

export type Review = z.infer<typeof reviewSchema>;

export const overrideSchema = z.object({ files_sha256: z.string(), reason: z.string() });

/** A person's decision to release these files although the gate was shut. */
export type Override = z.infer<typeof overrideSchema>;

interface Judged {
  readonly assurance: Assurance;
  readonly findings: readonly Finding[];
  readonly checks: readonly { readonly passed: boolean }[];
}

export function isVerified({ assurance, findings, checks }: Judged): boolean {
  const hasChecks = checks.length > 0 || assurance === 'review_only';
  return hasChecks && findings.length === 0 && checks.every(({ passed }) => passed);
}

export interface Evidence {
  readonly validation: (Judged & { readonly files_sha256: string }) | null;
  readonly review: Review | null;
  /** The agents that wrote the files. */
  readonly authors: readonly string[];
  readonly override: Override | null;
}

/** The rule of the gate: why these files may not be released on this evidence, or undefined if they may. */
export function objectionTo(
  filesSha256: string,
  { validation, review, authors, override }: Evidence,
): string | undefined {
  if (override) return override.files_sha256 === filesSha256 ? undefined : 'the override is for other files';
  if (validation?.files_sha256 !== filesSha256) return 'these files have not been validated';
  if (!isVerified(validation)) return 'the validation did not pass';
  if (review?.files_sha256 !== filesSha256) return 'these files have not been reviewed';
  if (review.verdict !== 'approve') return 'the reviewer asked for changes';
  if (authors.includes(review.reviewer)) return 'the reviewer is one of the authors';
  return undefined;
}

export const packageSchema = z.object({ sha256: z.string(), bytes: z.int(), assurance: assuranceSchema });

export type Package = z.infer<typeof packageSchema>;
