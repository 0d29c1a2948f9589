import type {
  DefinitionDiff,
  DefinitionValidation,
  DefinitionVersion,
  MusterClient,
  Page,
  RequestOptions,
} from '../../../sdk/index.js';

export type Written = DefinitionVersion & { readonly source: string };

/** The SDK's methods for one definition. Agents and workflows are written, checked and versioned alike. */
export interface Methods<View extends Written> {
  get(options: RequestOptions): Promise<View>;
  put(text: string, if_version: number): Promise<unknown>;
  validate(text: string, options: RequestOptions): Promise<DefinitionValidation>;
  remove(if_version: number): Promise<unknown>;
  versions(cursor: string | undefined, options: RequestOptions): Promise<Page<DefinitionVersion>>;
  diff(to: number, options: RequestOptions): Promise<DefinitionDiff>;
  restore(version: number): Promise<unknown>;
}

export interface Definition<View extends Written = Written> {
  readonly section: 'agents' | 'workflows';
  readonly name: string;
  /** The text that a new one begins with. */
  readonly starter: string;
  readonly methods: (muster: MusterClient) => Methods<View>;
}
