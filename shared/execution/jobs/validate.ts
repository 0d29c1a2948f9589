import { timeBenchmark } from '../../agents/benchmark.js';
import { goalSection } from '../../agents/brief.js';
import { canWrite } from '../../agents/can-write.js';
import type { AgentContext } from '../../agents/context.js';
import { runAgent } from '../../agents/loop.js';
import {
  changesDependencies,
  checksFor,
  describeCheck,
  lockDependencies,
} from '../../agents/project-checks.js';
import { describeScan } from '../../analysis/scan.js';
import { describeFinding, isVerified, type Finding, type Validation } from '../../domain/evidence.js';
import { kindOfFile } from '../../domain/paths.js';
import { hasCode } from '../../errors.js';
import { loadChange } from '../../gate/change.js';
import { findNewFlaws, findUnsoundness, scanChange } from '../../gate/inspect-change.js';
import { SECRET_SCAN } from '../../gate/secrets.js';
import { Trial } from '../../gate/trial.js';
import { storeFile } from '../../workspace/files.js';
import { hashOfFiles } from '../../workspace/workspace.js';
import type { Job } from './job.js';
import { smallProjectSections } from './work-brief.js';

const OUTPUT_FILE = 'output.md';
const MAX_FINDINGS = 50;
const MAX_NAMED_TESTS = 10;

/** No model has a say in the verdict. One is asked only afterwards, to explain a failure to the author. */
export const validate: Job = async (context) => {
  if (context.execution.dispatch.save_inputs) await saveInputs(context);
  const validation = await judge(context);
  const evidence = describeValidation(context, validation);
  const needsExplaining = !isVerified(validation) && validation.checks.some(({ passed }) => !passed);
  return {
    validation,
    output: needsExplaining ? `${evidence}\n\n${await explain(context, evidence)}`.trim() : evidence,
  };
};

async function saveInputs({ execution: { contents, dispatch }, copy }: AgentContext): Promise<void> {
  const texts = await Promise.all(dispatch.inputs.map(({ output }) => contents.getText(output)));
  let path = OUTPUT_FILE;
  while (copy.files.has(path)) path = `muster-${path}`;
  copy.apply([{ path, file: await storeFile(contents, Buffer.from(`${texts.join('\n\n')}\n`)) }]);
}

/** Locks what the authors added to the manifests, before the files are hashed. Resolves to why it could not. */
async function lock(context: AgentContext): Promise<Finding[]> {
  const { execution, copy } = context;
  if (copy.conflicts.size > 0 || !(await changesDependencies(context))) return [];
  const { text, changes } = await execution.step('tool', async () => {
    try {
      return { text: '', changes: await lockDependencies(context) };
    } catch (error) {
      if (!hasCode(error, 'invalid_input')) throw error;
      return { text: error.message, changes: [] };
    }
  });
  copy.apply(changes);
  return text === '' ? [] : [{ path: null, message: text }];
}

async function judge(context: AgentContext): Promise<Validation> {
  const { execution, copy, phrase } = context;
  const { dispatch } = execution;
  const unlockable = await lock(context);
  const change = await loadChange(context);
  const unsound = [...unlockable, ...findUnsoundness(context, change)];
  const secrets = await scanChange(context, change);

  const kinds = new Set([...change.paths].map(kindOfFile));
  const needsChecks = kinds.has('code') || kinds.has('data') || dispatch.checks.length > 0;
  const checks = needsChecks ? checksFor(context, change.after) : [];
  const verdict = await new Trial(context, change).run(unsound.length === 0 ? checks : []);

  const findings = [...unsound, ...secrets.findings, ...findNewFlaws(change), ...verdict.findings];
  if (kinds.has('code') && checks.length === 0 && !dispatch.allow_unchecked)
    findings.push({ path: null, message: phrase('no_checks') });
  const isGreen = findings.length === 0 && verdict.results.every(({ passed }) => passed);
  const timing = isGreen ? await timeBenchmark(context) : undefined;
  const isReviewOnly = checks.length === 0 || verdict.isUnproven;
  return {
    files_sha256: hashOfFiles(copy.files),
    assurance: isReviewOnly ? 'review_only' : dispatch.checks.length > 0 ? 'user_checks' : 'agent_checks',
    findings: findings.slice(0, MAX_FINDINGS),
    checks: verdict.results,
    tests: verdict.tests,
    scans: [{ ...secrets, findings: secrets.findings.slice(0, MAX_FINDINGS) }, ...(timing ? [timing] : [])],
    unproven: verdict.isUnproven,
    mender: await chooseMender(context),
  };
}

/** An author that may only test or build names another to mend for it. One that only delegated cannot mend. */
async function chooseMender({ agents, execution }: AgentContext): Promise<Validation['mender']> {
  const authors = await Promise.all(execution.dispatch.authors.map((name) => agents.get(name)));
  const chosen =
    authors.findLast((author) => !author.mended_by && canWrite(author))?.name ?? authors.at(-1)?.mended_by;
  return chosen === undefined ? null : { agent: chosen, role: (await agents.get(chosen)).role };
}

/** For the reviewer, or for the author if the files go back. */
function describeValidation(
  context: AgentContext,
  { findings, checks, tests, scans, unproven }: Validation,
): string {
  const { phrase } = context;
  const lists = (['turned_green', 'waived', 'edited'] as const)
    .filter((list) => tests[list].length > 0)
    .map((list) =>
      phrase(`tests_${list}`, {
        count: tests[list].length,
        names: tests[list].slice(0, MAX_NAMED_TESTS).join('; '),
      }),
    );
  const parts = [
    ...findings.map(describeFinding),
    ...checks.map((check) => describeCheck(context, check)),
    ...lists,
  ];
  return [
    ...(parts.length > 0 ? parts : [phrase('nothing_to_check')]),
    ...(unproven ? [phrase(tests.turned_green.length > 0 ? 'unproven_revision' : 'unproven')] : []),
    // The secret scan's findings are among those above.
    ...scans.filter((scan) => scan.name !== SECRET_SCAN || scan.status === 'not_run').map(describeScan),
  ].join('\n\n');
}

async function explain(context: AgentContext, evidence: string): Promise<string> {
  try {
    return await runAgent<string>(context, {
      brief: async () => [
        goalSection(context),
        ...(await smallProjectSections(context)),
        { title: context.phrase('title_evidence'), text: evidence },
      ],
      tools: context.agent.tools,
      read: (value) => ({ ok: true, value }),
    });
  } catch (error) {
    // The check's own output is enough to go on.
    if (hasCode(error, 'model_failed', 'agent_failed')) return '';
    throw error;
  }
}
