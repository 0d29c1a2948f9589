/** What a deployment lends to the MCP client. Nothing here loads the SDK. */
import type { Transport } from '@modelcontextprotocol/client';

/** Enough for any result that a model could be shown, and little enough for a small function's memory. */
export const MAX_MESSAGE_BYTES = 4 * 2 ** 20;

export function tooLarge(): Error {
  return new Error(`It sent more than ${MAX_MESSAGE_BYTES} bytes in one answer.`);
}

/** Called when a link is beyond use, so that no call waits out its timeout. */
export type OnBreak = (reason: Error) => void;

/** The way to one server. */
export interface Link {
  readonly transport: Transport;
  /** What the server has said outside the protocol, which may explain a fault. */
  readonly lastWords?: () => string;
  /** Leaves nothing behind, and never throws. */
  close(): Promise<void>;
}

export interface Program {
  readonly command: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string | undefined;
}

export interface McpHost {
  /** The secrets that servers may be given, by name. */
  readonly secrets: Readonly<Record<string, string>>;
  /** The deployment's other keys, which are blanked too, should a server come by one. */
  readonly otherKeys: readonly string[];
  /** Absent where no command may run. */
  readonly launch?: ((program: Program, onBreak: OnBreak) => Promise<Link>) | undefined;
}

/** A server could not be used. The message is fit for a model, a journal or a log. */
export class McpFault extends Error {
  constructor(
    message: string,
    /** `settings`: trying again cannot help. `refused`: nothing was done. `unanswered`: something may have been. */
    readonly kind: 'settings' | 'refused' | 'unanswered',
  ) {
    super(message);
  }
}
