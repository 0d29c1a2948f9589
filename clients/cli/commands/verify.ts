import { verifyPackage } from '../../../shared/packages/verify.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { readInput } from '../input/files.js';
import { describeEvidence } from '../output/evidence.js';
import { oneLine, print, printJson, say } from '../output/terminal.js';

export async function verify(_host: Host, { json }: { json?: boolean }, path: string): Promise<number> {
  const verification = await verifyPackage(readInput(path));
  if (json) await printJson(verification);
  else if (verification.ok) await print(describeEvidence(path, verification.manifest));
  else
    for (const problem of verification.problems) say(`${path} does not verify. ${oneLine(problem)}`, 'red');
  return verification.ok ? EXIT.ok : EXIT.failed;
}
