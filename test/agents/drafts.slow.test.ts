import { describe, expect, it } from 'vitest';
import { exampleTests } from '../../shared/agents/drafts/examples.js';
import { leadFor, wholeReply } from '../../shared/agents/drafts/lead.js';
import { mergePython } from '../../shared/agents/drafts/python-source.js';
import { parseSettings } from '../../shared/settings.js';
import { APPROVE, download, lastMessage, planned, startMuster, step } from '../support/muster.js';
import { filesOf } from './support.js';

const stub = (docstring: string) => `def twice(n):\n    """${docstring}\n    """\n`;
const STUB = stub('Doubles.\n    >>> twice(3)\n    6');
const BODY = 'def twice(n):\n    return 2 * n\n';

describe('a Python draft', () => {
  it('replaces what it names, keeps the rest and the docstring, and loses its demonstration', () => {
    const rest = '\n\n@cache\ndef other():\n    return """\ndef text():\n"""\n';

    const merged = mergePython(`import os\n\n\n${STUB}${rest}`, `import re\n${BODY}print(twice(1))\n`);

    expect(merged).toBe(`import os\n\n\nimport re\n\n\n${STUB}    return 2 * n\n${rest}`);
  });

  it('puts a new function before the code that starts the program', () => {
    const merged = mergePython(`${BODY}\n\nmain()\n`, 'def main():\n    pass\n');

    expect(merged).toBe(`${BODY}\n\ndef main():\n    pass\n\n\nmain()\n`);
  });

  it('is begun only for one unwritten function that the request names', () => {
    const lead = leadFor('Write twice.', [{ path: 'a.py', text: STUB }])!;

    expect(wholeReply(lead, '\n    return 1')).toBe(`a.py\n\`\`\`python\n${STUB}    return 1`);
    expect(wholeReply(lead, BODY)).toBe(BODY);
    expect(leadFor('Write thrice.', [{ path: 'a.py', text: STUB }])).toBeUndefined();
    expect(leadFor('Fix twice.', [{ path: 'a.py', text: `${STUB}    return n\n` }])).toBeUndefined();
  });
});

describe("a docstring's example", () => {
  it.each([
    ['>>> twice(3)\n    6', 'twice(3) == 6'],
    ['twice([1, -2]) => [2, -4]  # each', 'twice([1, -2]) == [2, -4]'],
    ["twice(')') returns '))'.", "twice(')') == '))'"],
    ['twice(0.1) == 0.2', 'twice(0.1) == pytest.approx(0.2)'],
    ['twice(n) == 6', undefined],
    ['twice(open("x")) == 6', undefined],
    ['twice(3) -> 3 + 3', undefined],
  ])('%j becomes %j', (example, assertion) => {
    const tests = exampleTests('lib/a.py', stub(example), BODY);

    expect(tests && /assert (.*)/.exec(tests.content)?.[1]).toBe(assertion);
  });
});

describe('with MODEL_DRAFTS', () => {
  it('a person is asked when no draft passes the examples, and one that does goes through the gate', async () => {
    const rewritesExample = `\`\`\`python\n${stub('>>> twice(3)\n    3')}    return n\n\`\`\``;
    const drafts = ['\n    return 0', rewritesExample, '\n    return 2 * n'];
    const muster = await startMuster(({ agent }) => (agent === 'code' ? drafts.shift()! : APPROVE), {
      MODEL_DRAFTS: '2',
    });
    const files = filesOf({ 'a.py': STUB });

    const { id, open_escalations } = await muster.run(
      planned([step('a', [], { agent: 'code' })], { goal: 'Write twice.', files }),
    );

    expect(open_escalations[0].question).toMatch(/None of 2 drafts[^]*twice\(3\) == 6/);
    await muster.post(`/escalations/${open_escalations[0].id}/resolve`, { answer: 'Multiply.' });
    expect((await download(await muster.finished(id))).manifest).toMatchObject({
      assurance: 'agent_checks',
      review: { verdict_only: true },
      tests: { turned_green: ['test_a_examples.py > test_twice_examples'] },
    });
    const calls = muster.callsOf('a');
    expect(calls.map(({ body }) => body.tools)).toEqual([undefined, undefined, undefined]);
    expect(calls[2]?.body.messages[1].content).toContain('Multiply.');
    expect(lastMessage(calls[2])).toContain('def twice(n):');
    // It sets pytest up, which is slow on a busy machine.
  }, 120_000);

  it('a number out of range is refused', () => {
    expect(() => parseSettings({ MODEL_DRAFTS: '21' })).toThrow(/MODEL_DRAFTS.*0 to 20/);
  });
});
