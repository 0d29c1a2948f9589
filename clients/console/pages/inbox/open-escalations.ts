import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { Escalation } from '../../../sdk/index.js';
import { REFRESH_MS, usePages } from '../../api/queries.js';

/** The menu's count and the inbox share one reading. */
export function useOpenEscalations(everyMs: number = REFRESH_MS.calm): UseInfiniteQueryResult<Escalation[]> {
  return usePages(
    ['escalations', 'open'],
    (muster, cursor, options) => muster.listEscalations({ status: 'open', cursor }, options),
    { everyMs },
  );
}
