import { keys } from '../core/keys.js';
import { eachRecord, readPage, type Page, type PageQuery } from '../core/pages.js';
import { updateRecord } from '../core/update-record.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import type { Records } from '../ports/storage.js';

/** The project of the deployment's own key. It exists from the start, and is stored only once it is changed. */
export const DEFAULT_PROJECT = 'default';

/** A name is part of storage keys and of API keys, so it has none of their separators. */
export const PROJECT_NAME = /^[a-z0-9][a-z0-9-]{0,39}$/;

/** In days since a task finished. Null is never. */
export interface Retention {
  readonly archive_after_days: number | null;
  readonly delete_after_days: number | null;
}

export interface Project {
  readonly name: string;
  readonly retention: Retention;
}

function newProject(name: string): Project {
  return { name, retention: { archive_after_days: null, delete_after_days: null } };
}

function projectOf({ body }: { body: string }): Project {
  const { name, retention } = decodeRecord(body) as Project;
  return { name, retention };
}

export async function readProject(records: Records, name: string): Promise<Project | undefined> {
  const record = await records.get({ partition: keys.projects, sort: name });
  if (record) return projectOf(record);
  return name === DEFAULT_PROJECT ? newProject(name) : undefined;
}

/** Resolves to undefined if the name is taken. */
export async function createProject(records: Records, name: string): Promise<Project | undefined> {
  const project = newProject(name);
  const isNew = await records.put({
    partition: keys.projects,
    sort: name,
    version: 1,
    body: encodeRecord(project),
  });
  return isNew && name !== DEFAULT_PROJECT ? project : undefined;
}

export function setRetention(records: Records, name: string, retention: Retention): Promise<Project> {
  return updateRecord(records, { partition: keys.projects, sort: name }, () => ({ name, retention }));
}

/** By name. */
export async function listProjects(records: Records, query: PageQuery): Promise<Page<Project>> {
  await createProject(records, DEFAULT_PROJECT);
  return readPage(records, keys.projects, { ...query, descending: false }, projectOf);
}

export async function* eachProject(records: Records): AsyncGenerator<Project> {
  await createProject(records, DEFAULT_PROJECT);
  for await (const record of eachRecord(records, keys.projects)) yield projectOf(record);
}
