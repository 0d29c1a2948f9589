/** The stated limits. Input past one is refused before anything is stored. */
export const LIMITS = {
  requestBytes: 20 * 1024 * 1024,
  /** In a request's JSON. The largest plan has about 300,000. */
  requestValues: 500_000,
  requestDepth: 200,
  goalCharacters: 100_000,
  instructionCharacters: 200_000,
  answerCharacters: 20_000,
  subtasks: 10_000,
  dependencies: 200_000,
  parallel: 1_000,
  attempts: 20,
  timeoutSeconds: 86_400,
  deadlineSeconds: 30 * 86_400,
  tokens: 1e12,
  usd: 1e6,
  files: 5_000,
  fileBytes: 5 * 1024 * 1024,
  sourceFiles: 50_000,
  sourceBytes: 300 * 1024 * 1024,
  sourceFileBytes: 64 * 1024 * 1024,
  pathBytes: 1_024,
  checks: 20,
  resultBytes: 1024 * 1024,
  delegationDepth: 8,
  children: 32,
  childrenOfTask: 1_000,
  messages: 2_000,
  /** For each subtask, and for all topics and broadcasts together. */
  mailbox: 200,
  messageCharacters: 8_000,
  waitSeconds: 3_600,
  /** How often a subtask is passed on to another agent before a person is asked. */
  reroutes: 3,
  patterns: 16,
  patternCharacters: 200,
} as const;

export const DEFAULTS = {
  maxTokens: 5_000_000,
  maxParallel: 16,
  maxAttempts: 3,
  /** How often the gate judges the files before it asks a person. */
  gateRounds: 3,
  /** How often the planner may revise a plan unasked. */
  planRevisions: 2,
} as const;

/** Priorities run from minus this to this. */
export const PRIORITY_LIMIT = 1_000_000;
