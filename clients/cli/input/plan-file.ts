import { isNode, isScalar, LineCounter, parseDocument, type Document, type YAMLError } from 'yaml';
import { parseInput } from '../../../shared/api/parse.js';
import { taskRequestSchema } from '../../../shared/api/schemas/task-request.js';
import { decodeText } from '../../../shared/decode-text.js';
import { findSlip } from '../../../shared/definitions/slips.js';
import { describeProblems, messageOf, MusterError } from '../../../shared/errors.js';
import type { TaskRequest } from '../../sdk/index.js';
import { readInput } from './files.js';

type Plan = NonNullable<TaskRequest['plan']>;

/** Reads `{"subtasks": [...]}`, or the list alone. JSON is read as YAML, so that its errors have lines too. */
export function readPlanFile(path: string): Plan {
  const refusal = (reason: string): MusterError => new MusterError('invalid_input', `${path}: ${reason}`);
  const lineCounter = new LineCounter();
  const text = decodeText(readInput(path), path);
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });

  const [flaw] = [...document.errors, ...document.warnings];
  if (!flaw && document.contents === null) throw refusal('It is empty. Give {"subtasks": [...]}.');
  if (flaw ?? isScalar(document.contents)) {
    const { line } = lineCounter.linePos(flaw?.pos[0] ?? offsetOf(document, []));
    throw refusal(`line ${line}: ${explain(text.split('\n')[line - 1] ?? '', flaw)}`);
  }

  const slip = findSlip(document);
  if (slip) throw refusal(`line ${lineCounter.linePos(slip.offset).line}: ${slip.message}`);

  let value: unknown;
  try {
    value = document.toJS();
    return parseInput(
      taskRequestSchema.shape.plan.unwrap(),
      Array.isArray(value) ? { subtasks: value } : value,
    );
  } catch (error) {
    if (!(error instanceof MusterError)) throw refusal(messageOf(error));
    const problems = error.problems.map(({ field, message }) => {
      const keys = (field.match(/[^.[\]]+/g) ?? []).slice(Array.isArray(value) ? 1 : 0);
      const { line } = lineCounter.linePos(offsetOf(document, keys));
      return { field: field ? `line ${line}, ${field}` : `line ${line}`, message };
    });
    throw refusal(describeProblems(problems));
  }
}

/** The parser's words, unless the line shows a slip of copying and pasting that they would not name. */
function explain(line: string, flaw: YAMLError | undefined): string {
  if (flaw?.code === 'MULTIPLE_DOCS') return 'A second document starts here. Give one plan.';
  if (/^\s*```/.test(line)) return 'This is a Markdown fence. Remove it.';
  if (/^\s*\/[/*]/.test(line)) return 'A comment starts with #. Change it, or remove it.';
  if (line.includes('\u00a0')) return 'It has a no-break space. Type a plain space in its place.';
  return `${flaw?.message ?? 'This is plain text'}. Give {"subtasks": [...]}, in JSON or YAML.`;
}

/** Where a field is or, if it is missing, where the nearest thing that should hold it is. */
function offsetOf(document: Document, keys: readonly string[]): number {
  const node = document.getIn(keys, true);
  if (isNode(node) && node.range) return node.range[0];
  return keys.length > 0 ? offsetOf(document, keys.slice(0, -1)) : 0;
}
