import { createContext, useContext } from 'react';
import type { Overview, TrialRow } from '../../overview.js';

export interface Session extends Overview {
  byId: ReadonlyMap<string, TrialRow>;
  byTask: ReadonlyMap<string, TrialRow[]>;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(SessionContext) as Session;
}
