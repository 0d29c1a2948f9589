import type { Contents } from '../core/contents.js';
import { readBytes, type FileVersion } from './files.js';
import {
  changedPaths,
  checkOut,
  isSameFile,
  saveWorkspace,
  type Change,
  type Checkout,
} from './workspace.js';

/** The files that one execution sees: the merge of its dependencies' workspaces, and its own changes. */
export class WorkingCopy {
  readonly files: Checkout['files'];
  readonly conflicts: Checkout['conflicts'];
  readonly #touched = new Set<string>();
  /** The paths that it has changed since it last merged. */
  readonly #unsaved = new Set<string>();
  #parents: readonly string[];
  #base: Checkout;
  readonly #hidden: Checkout['files'] = new Map();
  readonly #revealed = new Set<string>();
  #hides: ((path: string) => boolean) | undefined;

  private constructor(
    private readonly contents: Contents,
    parents: readonly string[],
    private readonly start: Checkout,
  ) {
    this.#parents = parents;
    this.#base = start;
    this.files = new Map(start.files);
    this.conflicts = new Set(start.conflicts);
  }

  static async open(contents: Contents, parents: readonly string[]): Promise<WorkingCopy> {
    return new WorkingCopy(contents, parents, await checkOut(contents, parents));
  }

  /** What differs from the start. Writing a conflicted file counts, even unchanged, since that settles it. */
  get changes(): Change[] {
    return this.#changesFrom(this.start, this.#touched);
  }

  get hiddenPaths(): string[] {
    return [...this.#hidden.keys()];
  }

  /** Takes these paths out of `files`, now and later. They stay in the workspace that is saved. */
  hide(isHidden: (path: string) => boolean): void {
    this.#hides = isHidden;
    for (const [path, file] of this.files) this.#place(path, file);
  }

  reveal(path: string): void {
    this.#revealed.add(path);
    this.#place(path, this.#versionOf(path));
  }

  /** Some other version of the files, without those that are hidden here. */
  visibleOf(files: Checkout['files']): Checkout['files'] {
    return this.#hides ? new Map([...files].filter(([path]) => !this.#isHidden(path))) : files;
  }

  /** About how many bytes it would take to show every path and file. */
  get size(): number {
    return [...this.files].reduce((sum, [path, { bytes }]) => sum + path.length + bytes, 0);
  }

  readBytes(file: FileVersion): Promise<Uint8Array> {
    return readBytes(this.contents, file);
  }

  async readText(file: FileVersion): Promise<string> {
    return new TextDecoder('utf-8', { ignoreBOM: true }).decode(await this.readBytes(file));
  }

  apply(changes: readonly Change[]): void {
    for (const { path, file } of changes) {
      this.#place(path, file ?? undefined);
      this.conflicts.delete(path);
      this.#touched.add(path);
      this.#unsaved.add(path);
    }
  }

  /** Takes in other workspaces, and resolves to the paths that now conflict. `asOwn` counts their work among its changes. */
  async merge(workspaces: readonly string[], { asOwn }: { asOwn: boolean }): Promise<string[]> {
    const { workspace } = await this.save();
    const others = workspaces.filter((id) => id !== workspace);
    if (others.length === 0) return [];
    this.#parents = workspace === null ? others : [workspace, ...others];
    this.#base = await checkOut(this.contents, this.#parents);
    this.#unsaved.clear();

    const { files, conflicts } = this.#base;
    const fresh = [...conflicts].filter((path) => !this.conflicts.has(path));
    for (const path of changedPaths(new Map([...this.files, ...this.#hidden]), files)) {
      this.#place(path, files.get(path));
      if (asOwn) this.#touched.add(path);
    }
    this.conflicts.clear();
    for (const path of conflicts) this.conflicts.add(path);
    return fresh.filter((path) => !this.#isHidden(path));
  }

  /** It changes nothing here, and the same files always give the same workspace. */
  async save(): Promise<{ workspace: string | null; wrote_files: boolean }> {
    const parents = this.#parents;
    const changes = this.#changesFrom(this.#base, this.#unsaved).map((change) => ({
      ...change,
      replaces: this.#base.origins.get(change.path) ?? [],
    }));
    const wrote_files = changes.length > 0 || this.changes.length > 0;
    if (changes.length === 0 && parents.length <= 1) return { workspace: parents[0] ?? null, wrote_files };
    return { workspace: await saveWorkspace(this.contents, { parents, changes }), wrote_files };
  }

  #changesFrom({ files, conflicts }: Checkout, paths: ReadonlySet<string>): Change[] {
    return [...paths]
      .sort()
      .filter((path) => conflicts.has(path) || !isSameFile(files.get(path), this.#versionOf(path)))
      .map((path) => ({ path, file: this.#versionOf(path) ?? null }));
  }

  #isHidden(path: string): boolean {
    return this.#hides?.(path) === true && !this.#revealed.has(path);
  }

  #versionOf(path: string): FileVersion | undefined {
    return this.files.get(path) ?? this.#hidden.get(path);
  }

  #place(path: string, file: FileVersion | undefined): void {
    const [home, other] = this.#isHidden(path) ? [this.#hidden, this.files] : [this.files, this.#hidden];
    other.delete(path);
    if (file) home.set(path, file);
    else home.delete(path);
  }
}
