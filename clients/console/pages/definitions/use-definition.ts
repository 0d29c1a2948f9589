import type { UseQueryResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import { MusterClientError } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { useSession } from '../../api/session.js';
import { createSavedStore, useStore } from '../../api/store.js';
import type { Definition, Written } from './kind.js';

/** Null for one that has yet to be saved. */
export function useDefinition<View extends Written>({
  section,
  name,
  methods,
}: Definition<View>): UseQueryResult<View | null> {
  return useRead([section, name], (muster, options) =>
    methods(muster)
      .get(options)
      .catch((error: unknown) => {
        if (error instanceof MusterClientError && error.code === 'not_found') return null;
        throw error;
      }),
  );
}

export interface Draft {
  readonly text: string;
  /** The version that the editing began from. */
  readonly version: number;
}

/** Unsaved text is kept in the browser, so that leaving the page, or the end of a session, does not lose it. */
export function useDraft({ section, name }: Definition): [Draft | null, (draft: Draft | null) => void] {
  const project = useSession().project.name;
  const store = useMemo(
    () => createSavedStore(`draft.${project}.${section}.${name}`),
    [project, section, name],
  );
  const saved = useStore(store);
  return [
    saved === null ? null : (JSON.parse(saved) as Draft),
    (draft) => store.set(draft && JSON.stringify(draft)),
  ];
}
