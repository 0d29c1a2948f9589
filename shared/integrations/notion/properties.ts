/** A database's properties as plain JSON values, both ways. */
import { z } from 'zod';
import { quoted, suggest } from '../../definitions/suggest.js';
import { AdapterError } from '../adapter.js';
import { NOTION_LIMITS } from './limits.js';
import type { Column, Place } from './places.js';
import { linkOf, plainTextOf, richTextOf } from './rich-text.js';
import { idSchema } from './settings.js';

const MAX_TEXT_CHARACTERS = 20_000;
const MAX_CONTACT_CHARACTERS = 200;

const scalar = z.union([z.string(), z.number(), z.boolean()]);

export const valuesSchema = z.record(z.string().max(200), z.union([scalar, z.array(z.string()), z.null()]));

export type Values = Readonly<z.infer<typeof valuesSchema>>;

const listOf = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z.preprocess((value) => [value ?? []].flat(), z.array(item).max(NOTION_LIMITS.items));

const text = z
  .preprocess(
    (value) => (typeof value === 'number' ? String(value) : (value ?? '')),
    z.string().max(MAX_TEXT_CHARACTERS),
  )
  .transform((value) => richTextOf([{ text: value }]));
const choice = z
  .string()
  .regex(/^[^,]{1,100}$/)
  .transform((name) => ({ name }));
const day = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);
const days = z
  .string()
  .transform((value): unknown => value.split('/'))
  .pipe(z.tuple([day, day.optional()]))
  .transform(([start, end = null]) => ({ start, end }));
const contact = z.string().min(1).max(MAX_CONTACT_CHARACTERS).nullable();

/** What each type of property takes, and how Notion wants it. People are left out, since setting one notifies them. */
const WRITERS: Readonly<Record<string, readonly [expected: string, schema: z.ZodType]>> = {
  title: [`text of up to ${MAX_TEXT_CHARACTERS} characters`, text],
  rich_text: [`text of up to ${MAX_TEXT_CHARACTERS} characters`, text],
  number: ['a number', z.union([z.number(), z.null(), z.string().trim().min(1).pipe(z.coerce.number())])],
  checkbox: ['true or false', z.union([z.boolean(), z.stringbool()])],
  select: ['a name of up to 100 characters, with no comma', choice.nullable()],
  status: ['the name of a status', choice.nullable()],
  multi_select: [`up to ${NOTION_LIMITS.items} names, with no commas`, listOf(choice)],
  date: ['a date such as 2027-01-04, or two with a / between them', days.nullable()],
  url: [
    'an http, https or mailto address',
    z.string().refine(linkOf).max(NOTION_LIMITS.urlLength).nullable(),
  ],
  email: [`up to ${MAX_CONTACT_CHARACTERS} characters`, contact],
  phone_number: [`up to ${MAX_CONTACT_CHARACTERS} characters`, contact],
  relation: [`up to ${NOTION_LIMITS.items} ids of pages`, listOf(idSchema.transform((id) => ({ id })))],
};

export function requireColumn({ kind, columns }: Place, name: string): Column {
  const column = columns.find((candidate) => candidate.name === name);
  if (column) return column;
  if (kind === 'page')
    throw new AdapterError('Only a page in a database has properties.', {
      remedy: 'Remove them, or name a database.',
    });
  const names = columns.map((candidate) => candidate.name);
  throw new AdapterError(`The database has no property ${quoted(name)}; ${suggest(name, names)}.`);
}

export function requireWritable(place: Place, name: string): Column {
  const column = requireColumn(place, name);
  if (column.type in WRITERS) return column;
  throw new AdapterError(`Muster does not set ${quoted(name)}, which is of the type ${column.type}.`);
}

function propertyOf({ name, type, choices = [] }: Column, value: Values[string]): object {
  const [expected, schema = z.never()] = WRITERS[type] ?? [];
  const parsed = schema.safeParse(value);
  const refusal = (wanted = ''): AdapterError =>
    new AdapterError(
      `${quoted(name)} takes ${wanted}, and was given ${JSON.stringify(value).slice(0, 100)}.`,
    );
  if (!parsed.success) throw refusal(expected);
  // Notion adds a new choice to a select, but not to a status.
  if (type === 'status' && typeof value === 'string' && !choices.includes(value))
    throw refusal(`one of ${choices.join(', ')}`);
  return { [type]: parsed.data };
}

export function propertiesOf(place: Place, values: Values): Record<string, object> {
  const entries = Object.entries(values);
  return Object.fromEntries(
    entries.map(([name, value]) => [name, propertyOf(requireWritable(place, name), value)]),
  );
}

interface Named {
  readonly id?: string;
  readonly name?: string | null;
}

/** Of a property, or of what a formula or a rollup gives, as Notion returns it. */
export function valueOf(property: { readonly type: string }): unknown {
  const { type } = property;
  const value: unknown = Reflect.get(property, type);
  if (typeof value !== 'object' || value === null) return value ?? null;
  const nameOf = ({ name, id }: Named): unknown => name ?? id;
  switch (type) {
    case 'title':
    case 'rich_text':
      return plainTextOf(value as { plain_text: string }[]);
    case 'date': {
      const { start, end } = value as { start: string; end: string | null };
      return end ? `${start}/${end}` : start;
    }
    case 'unique_id': {
      const { prefix, number } = value as { prefix: string | null; number: number };
      return prefix ? `${prefix}-${number}` : number;
    }
    case 'formula':
    case 'rollup':
      return valueOf(value as { type: string });
    case 'array':
      return (value as { type: string }[]).map(valueOf);
    default:
      return Array.isArray(value) ? value.map(nameOf) : (nameOf(value) ?? value);
  }
}
