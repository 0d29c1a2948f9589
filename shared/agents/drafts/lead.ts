/** Begins a draft for the model. Left alone, a small one spends most of each reply copying the docstring. */
import type { Source } from '../../analysis/source.js';
import { upToStub } from './python-source.js';

export interface Lead {
  /** The function that the model is to go on with. */
  readonly name: string;
  /** The start of its reply. */
  readonly text: string;
  /** The file, if that holds all of it, so that the brief need not. */
  readonly covers: string | undefined;
}

/** Undefined unless the request names exactly one Python function that has a docstring and no body. */
export function leadFor(request: string, sources: readonly Source[]): Lead | undefined {
  const words = new Set(request.match(/\w+/g));
  const [lead, ...others] = sources.flatMap(({ path, text }) => {
    const stub = path.endsWith('.py') ? upToStub(text) : undefined;
    if (!stub || !words.has(stub.name)) return [];
    const covers = stub.text === text.trim() ? path : undefined;
    return { name: stub.name, text: `${path}\n\`\`\`python\n${stub.text}`, covers };
  });
  return others.length === 0 ? lead : undefined;
}

/** Some servers send the lead back, some send only what follows it, and some begin again. */
export function wholeReply({ name, text }: Lead, reply: string): string {
  return reply.includes(`def ${name}(`) ? reply : text + reply;
}
