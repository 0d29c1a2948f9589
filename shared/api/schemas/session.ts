/** What the routes for signing in answer. */
import { z } from 'zod';
import { ACCESS_ROLES } from '../../access/roles.js';

export const signInSchema = z
  .object({
    url: z.string().describe('The console, with the code in the fragment, which browsers do not send.'),
    expires_at: z.iso.datetime(),
  })
  .meta({ id: 'SignIn' });

export const sessionSchema = z
  .object({
    secret: z.string().describe('The value for `Authorization: Bearer`. It is shown only this once.'),
    expires_at: z.iso.datetime(),
    role: z.enum(ACCESS_ROLES),
    project: z.string(),
  })
  .meta({ id: 'Session' });

export const sessionEndSchema = z.object({ ended: z.literal(true) }).meta({ id: 'SessionEnd' });

export type SignIn = z.infer<typeof signInSchema>;
export type Session = z.infer<typeof sessionSchema>;
export type SessionEnd = z.infer<typeof sessionEndSchema>;
