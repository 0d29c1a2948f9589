/** Publishes a task's document as one page. */
import type { Client } from '@notionhq/client';
import { variablesOf } from '../../agents/placeholders.js';
import { AdapterError, z, type Publication, type Publisher } from '../adapter.js';
import { countOf, fit, type Draft } from './blocks.js';
import { clientOf, explaining } from './client.js';
import { bytesOf, MAX_BLOCK_BYTES } from './limits.js';
import { draftsOf } from './markdown.js';
import { writePage, type PageContent } from './page-writer.js';
import { requirePlace, titleColumnOf, type Place } from './places.js';
import { propertiesOf, requireWritable, valuesSchema, type Values } from './properties.js';
import { startOf } from './rich-text.js';
import { idSchema, type NotionSettings } from './settings.js';
import { readTemplatePage } from './template-page.js';
import { fillTemplate, fillText, splitTitle, type Variables } from './template.js';

const MAX_TITLE_CHARACTERS = 200;
const MAX_DOCUMENT_CHARACTERS = 1_000_000;
const MAX_BLOCKS = 20_000;

const optionsSchema = z
  .strictObject({
    parent: idSchema.optional(),
    file: z.string().max(1_000).optional(),
    title: z.string().trim().min(1).max(MAX_TITLE_CHARACTERS).optional(),
    template: z.string().max(10_000).optional(),
    template_page: idSchema.optional(),
    properties: valuesSchema.default({}),
  })
  .refine(
    ({ template, template_page }) => template === undefined || template_page === undefined,
    'give template or template_page, and not both',
  );

export type Options = z.output<typeof optionsSchema>;

/** What a page depends on besides the task. It is read once, so that every try writes the same blocks. */
interface Surroundings {
  readonly place: Place;
  readonly template: readonly Draft[] | null;
  readonly date: string;
}

async function readSurroundings(
  notion: Client,
  settings: NotionSettings,
  options: Options,
): Promise<Surroundings> {
  const { parent = settings.parent, template_page, properties } = options;
  if (parent === undefined)
    throw new AdapterError('No page or database is named to publish under.', {
      remedy: "Set `parent` in the integration's settings, or in the target's options.",
    });
  const place = await requirePlace(notion, parent);
  for (const name of Object.keys(properties)) {
    if (requireWritable(place, name).type === 'title')
      throw new AdapterError(`"${name}" is the page's title.`, { remedy: 'Set it with the option `title`.' });
  }
  // A wide database's schema would not fit the result of a step.
  const columns = place.columns
    .filter(({ name }) => name === titleColumnOf(place) || Object.hasOwn(properties, name))
    .map((column) => (column.type === 'status' ? column : { ...column, choices: [] }));
  return {
    place: { ...place, columns },
    template: template_page === undefined ? null : await readTemplatePage(notion, template_page),
    date: new Date().toISOString().slice(0, 10),
  };
}

function variablesFor(task: Omit<Publication['task'], 'input'>, title: string, date: string): Variables {
  return {
    title,
    date,
    'task.id': task.id,
    'task.goal': task.goal,
    'task.schedule': task.schedule ?? '',
    'firing.from_date': task.firing?.from_date ?? date,
    'firing.to_date': task.firing?.to_date ?? date,
  };
}

function fillValues(values: Values, variables: Variables): Values {
  const filled = (value: Values[string]): Values[string] => {
    if (Array.isArray(value)) return value.map((item) => fillText(item, variables));
    return typeof value === 'string' ? fillText(value, variables) : value;
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, filled(value)]));
}

function templateOf({ template }: Options, surroundings: Surroundings): readonly Draft[] | null {
  return template === undefined ? surroundings.template : draftsOf(template);
}

const tooLarge = (limit: string): AdapterError =>
  new AdapterError(`A page may have ${limit}, and this one has more.`, {
    remedy: 'Download the package instead.',
  });

function contentOf(
  document: readonly Draft[],
  { task, options }: Publication<Options>,
  surroundings: Surroundings,
): PageContent {
  const { title: heading = task.title, body } = splitTitle(document);
  const variables = variablesFor(task, heading, surroundings.date);
  const template = templateOf(options, surroundings);
  const title = options.title ?? '{{ title }}';
  const fullTitle = fillText(title, variables);
  const isHeadingShown = variablesOf(title).includes('title') && fullTitle.length <= MAX_TITLE_CHARACTERS;
  const blocks = fit(template ? fillTemplate(template, variables, body) : isHeadingShown ? body : document);
  const properties = propertiesOf(surroundings.place, fillValues(options.properties, variables));
  if (countOf(blocks) > MAX_BLOCKS) throw tooLarge(`${MAX_BLOCKS} blocks`);
  if (bytesOf(properties) > MAX_BLOCK_BYTES) throw tooLarge(`${MAX_BLOCK_BYTES} bytes of properties`);
  return { title: startOf(fullTitle, MAX_TITLE_CHARACTERS), properties, blocks };
}

/** Finds whatever would fail that does not depend on the document. */
function rehearse(options: Options, surroundings: Surroundings): void {
  const sample = { id: 'task', title: 'title', goal: 'goal', schedule: 'schedule', firing: null };
  const variables = variablesFor(sample, sample.title, surroundings.date);
  const template = templateOf(options, surroundings);
  if (template) fillTemplate(template, variables);
  fillText(options.title ?? '', variables);
  propertiesOf(surroundings.place, fillValues(options.properties, variables));
}

export const publisher: Publisher<NotionSettings, Options> = {
  options: optionsSchema,
  admit: (connection, options) =>
    explaining(async () =>
      rehearse(options, await readSurroundings(clientOf(connection), connection.settings, options)),
    ),
  publish: (connection, publication) =>
    explaining(async () => {
      const { key, step, options } = publication;
      const notion = clientOf(connection);
      const markdown = await publication.document(options.file);
      if (markdown.length > MAX_DOCUMENT_CHARACTERS) throw tooLarge(`${MAX_DOCUMENT_CHARACTERS} characters`);
      const document = draftsOf(markdown);
      const surroundings = await step('read the parent', async () => {
        const read = await readSurroundings(notion, connection.settings, options);
        // A template that does not suit the document is not kept, so that a retry reads the mended one.
        contentOf(document, publication, read);
        return read;
      });
      const content = contentOf(document, publication, surroundings);
      const { url } = await writePage(
        notion,
        { key, step, sleep: connection.sleep },
        surroundings.place,
        content,
      );
      return { url };
    }),
};
