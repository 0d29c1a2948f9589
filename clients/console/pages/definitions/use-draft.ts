import { useEffect, useMemo } from 'react';
import { useSession } from '../../api/session.js';
import { createSavedStore, useStore } from '../../api/store.js';

interface Draft {
  readonly text: string;
  /** The version that the editing began from. */
  readonly version: number;
}

interface Editing {
  readonly text: string;
  /** Null while the text is as it was saved. */
  readonly draft: Draft | null;
  readonly edit: (text: string) => void;
  readonly discard: () => void;
}

/** Unsaved text is kept in the browser, so that leaving the page, or the end of a session, does not lose it. */
export function useDraft(
  place: readonly string[],
  { source, version = 0 }: { source: string; version?: number },
): Editing {
  const key = ['draft', useSession().project.name, ...place].join('.');
  const store = useMemo(() => createSavedStore(key), [key]);
  const saved = useStore(store);
  const draft = saved === null ? null : (JSON.parse(saved) as Draft);

  // Once it is saved it is no draft. What was typed during the save still is.
  const isSaved = draft?.text === source;
  useEffect(() => {
    if (isSaved) store.set(null);
  }, [isSaved, store]);

  return {
    text: draft?.text ?? source,
    draft,
    edit: (text) => store.set(JSON.stringify({ text, version: draft?.version ?? version })),
    discard: () => store.set(null),
  };
}
