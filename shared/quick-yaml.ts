import { parseDocument, type Document, type DocumentOptions, type SchemaOptions } from 'yaml';

/**
 * Parses YAML that anyone may have written. The library's excerpts for errors and its search for repeated keys take
 * quadratic time, and it makes an error of every stray character, whose stack costs far more than the parsing.
 */
export function quickYaml(text: string, options: DocumentOptions & SchemaOptions = {}): Document {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return parseDocument(text, { prettyErrors: false, uniqueKeys: false, logLevel: 'error', ...options });
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}
