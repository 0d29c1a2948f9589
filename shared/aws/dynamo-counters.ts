/** Counters as attributes of one item, so that a single conditional update changes them together. */
import type { UpdateCommandInput } from '@aws-sdk/lib-dynamodb';
import type { Counters } from '../ports/storage.js';

/** Keeps a counter's name apart from the item's own attributes. */
const PREFIX = 'n:';

export function countersOf(item: Readonly<Record<string, unknown>>): Counters {
  return Object.fromEntries(
    Object.entries(item)
      .filter(([attribute]) => attribute.startsWith(PREFIX))
      .map(([attribute, total]) => [attribute.slice(PREFIX.length), Number(total)]),
  );
}

export function additionOf(amounts: Counters, ceilings: Counters): Partial<UpdateCommandInput> {
  const names: Record<string, string> = {};
  const values: Record<string, number> = {};
  function bind(name: string, value: number): { counter: string; operand: string } {
    const place = Object.keys(names).length;
    names[`#n${place}`] = PREFIX + name;
    values[`:v${place}`] = value;
    return { counter: `#n${place}`, operand: `:v${place}` };
  }

  const amountOf = new Map(Object.entries(amounts));
  const additions = [...amountOf].map(([name, amount]) => {
    const { counter, operand } = bind(name, amount);
    return `${counter} ${operand}`;
  });
  // A condition cannot do arithmetic, so it compares the present total with the most that still leaves room.
  const conditions = Object.entries(ceilings).map(([name, ceiling]) => {
    const most = Math.min(ceiling - (amountOf.get(name) ?? 0), Number.MAX_SAFE_INTEGER);
    const { counter, operand } = bind(name, most);
    const fits = `${counter} <= ${operand}`;
    return most >= 0 ? `(attribute_not_exists(${counter}) OR ${fits})` : fits;
  });

  // DynamoDB refuses an expression or a map of placeholders that is empty.
  return {
    ...(additions.length > 0 && { UpdateExpression: `ADD ${additions.join(', ')}` }),
    ...(conditions.length > 0 && { ConditionExpression: conditions.join(' AND ') }),
    ...(Object.keys(names).length > 0 && {
      ExpressionAttributeNames: names,
      ExpressionAttributeValues: values,
    }),
  };
}
