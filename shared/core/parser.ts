import { z } from 'zod';

/** Compiling takes as long as hundreds of parses, so a process that makes only a few is spared it. */
const USES_BEFORE_COMPILING = 50;

/** The schema's `parse`, for the busy path. Once it has been much used, it is compiled to run several times as fast. */
export function parserOf<Value>(schema: z.ZodType<Value>): (input: unknown) => Value {
  let current = schema;
  let uses = 0;
  return (input) => {
    if (++uses === USES_BEFORE_COMPILING) current = z.compile(schema);
    return current.parse(input);
  };
}
