import OpenAI from 'openai';
import { markerOf } from '../protocol.ts';
import type { Step } from '../workloads.ts';

const baseURL = process.env.MOCK_URL;
if (!baseURL) throw new Error('MOCK_URL is not set. Start the benchmark through main.ts.');
const openai = new OpenAI({ baseURL, apiKey: 'mock', maxRetries: 0 });

/** The body of every step, for every system but Muster, which makes its own calls. */
export async function callModel(run: string, step: Step, inputs: readonly string[]): Promise<string> {
  const content = [markerOf(run, step), ...inputs].join('\n');
  const reply = await openai.chat.completions.create({
    model: 'mock',
    messages: [{ role: 'user', content }],
  });
  return reply.choices[0]?.message.content ?? '';
}
