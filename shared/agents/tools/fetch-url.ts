import { z } from 'zod';
import { MusterError } from '../../errors.js';
import { defineTool, ToolError } from './tool.js';

export const fetchUrl = defineTool({
  name: 'fetch_url',
  parameters: z.object({ url: z.string() }),
  async run({ url }, { execution, allowHosts, phrase }) {
    const { fetchPage } = await import('../../web/fetch-page.js');
    try {
      return {
        text: phrase('fetched_page', { ...(await fetchPage(url, { allowHosts, signal: execution.signal })) }),
      };
    } catch (error) {
      execution.signal.throwIfAborted();
      throw error instanceof MusterError ? new ToolError(error.message) : error;
    }
  },
});
