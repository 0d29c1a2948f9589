/** Brings a project's definitions into line with a folder, file by file, so that one bad file holds up no other. */
import { draftsOf } from '../../../shared/definitions/drafts.js';
import { DEFINITION_LIMITS, idOf, NOUNS, type Named } from '../../../shared/definitions/entry.js';
import { readDefinitionFile, type DefinitionFile } from '../../../shared/definitions/folder.js';
import { hasCode } from '../../../shared/errors.js';
import { MusterClientError, type MusterClient } from '../../sdk/index.js';
import { say } from '../output/terminal.js';
import type { StoredFile } from './memory.js';
import { sayProblems, sayPushed } from './output.js';

/** Well inside a request's limit, whatever the files' sizes. */
const FILES_AT_ONCE = DEFINITION_LIMITS.filesAtOnce / 20;

/** Workflows name agents, which include templates. So they are stored from the last of these, and removed from the first. */
const USERS_FIRST = ['workflow', 'agent', 'template'];

const rankOf = (path: string): number =>
  Number(path.startsWith('workflows/')) - Number(path.startsWith('templates/'));

const isRefusal = (error: unknown): error is MusterClientError =>
  error instanceof MusterClientError &&
  error.status !== undefined &&
  error.status < 500 &&
  error.status !== 429;

export class FolderSync {
  constructor(
    private readonly client: MusterClient,
    private readonly folder: string,
    readonly files: Map<string, StoredFile>,
  ) {}

  /** `stamps` are the folder's files as they are now. */
  async apply(stamps: ReadonlyMap<string, string>): Promise<void> {
    const before = new Map(this.files);
    const gone = [...before.keys()].filter((path) => !stamps.has(path));
    const changed = [...stamps.keys()].filter((path) => before.get(path)?.stamp !== stamps.get(path));
    const owned = new Set([...before.keys()].flatMap((path) => this.#idsOf(path)));
    const read = changed.flatMap((path) => this.#read(path, owned));

    // Another file may define the same name. It is sent too, to be refused as a twin or to take over.
    const touched = new Set([...gone, ...changed].flatMap((path) => this.#idsOf(path)));
    const rivals = [...stamps.keys()].filter(
      (path) => this.files.get(path)?.stamp && this.#idsOf(path).some((id) => touched.has(id)),
    );
    const waiting = [...read, ...rivals.flatMap((path) => this.#read(path, owned))].sort(
      (a, b) => rankOf(a.path) - rankOf(b.path),
    );
    while (waiting.length > 0) {
      for (const file of await this.#push(waiting.splice(0, FILES_AT_ONCE)))
        this.files.set(file.path, { stamp: stamps.get(file.path) ?? null, defines: definedBy(file) });
    }
    await this.#removeOrphans(before, gone);
  }

  #idsOf(path: string): string[] {
    return (this.files.get(path)?.defines ?? []).map(idOf);
  }

  /**
   * Until it is accepted, a file keeps alive what it defined, and what it means to take over from another. It gains
   * nothing that the folder did not own, or deleting a bad file would remove an agent that came by API.
   */
  #read(path: string, owned: ReadonlySet<string>): DefinitionFile[] {
    const { defines = [] } = this.files.get(path) ?? {};
    this.files.set(path, { stamp: null, defines });
    try {
      const file = readDefinitionFile(this.folder, path);
      const wanted = definedBy(file).filter((named) => owned.has(idOf(named)));
      const both = new Map([...defines, ...wanted].map((named) => [idOf(named), named]));
      this.files.set(path, { stamp: null, defines: [...both.values()] });
      return [file];
    } catch (error) {
      if (!hasCode(error, 'invalid_input')) throw error;
      say(error.message, 'yellow');
      return [];
    }
  }

  /** Resolves to the files that were accepted. */
  async #push(files: DefinitionFile[]): Promise<DefinitionFile[]> {
    if (files.length === 0) return [];
    try {
      sayPushed(await this.client.pushDefinitions({ files }), this.folder);
      return files;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      sayProblems(
        error.errors.length > 0 ? error.errors : [{ field: '', message: error.message }],
        this.folder,
      );
      const others = files.filter(({ path }) => !error.errors.some(({ file }) => file === path));
      return others.length < files.length ? this.#push(others) : [];
    }
  }

  async #removeOrphans(before: ReadonlyMap<string, StoredFile>, gone: readonly string[]): Promise<void> {
    const left = new Set(gone);
    const live = new Set([...this.files.keys()].flatMap((path) => (left.has(path) ? [] : this.#idsOf(path))));
    const orphans = [...before].flatMap(([path, { defines }]) =>
      defines.filter((named) => !live.has(idOf(named))).map((named) => ({ path, named })),
    );
    for (const { path, named } of orphans.sort(
      (a, b) => USERS_FIRST.indexOf(a.named.kind) - USERS_FIRST.indexOf(b.named.kind),
    ))
      if (!(await this.#remove(named))) left.delete(path);
    for (const path of left) this.files.delete(path);
  }

  /** Says whether it is gone. One that is still in use is tried again at the folder's next change. */
  async #remove(named: Named): Promise<boolean> {
    const { client } = this;
    const noun = NOUNS[named.kind];
    try {
      const { version } = await client[`get${noun}`](named.name);
      if (version === 0) return true;
      await client[`delete${noun}`](named.name);
      say(`Removed the ${idOf(named)}.`);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (error.code !== 'wrong_state') return true;
      say(error.message, 'yellow');
      return false;
    }
    return true;
  }
}

function definedBy(file: DefinitionFile): Named[] {
  return draftsOf(file).map(({ kind, name }) => ({ kind, name }));
}
