import { wrongState } from '../../domain/guards.js';
import { MusterError } from '../../errors.js';
import { differencesOf } from '../../learning/experience/library.js';
import { trialOf } from '../../learning/experience/trial.js';
import { readLearning } from '../../learning/settings.js';
import { requireFairTrial } from '../operations/experience-trial.js';
import { pageQueryOf, pageView } from '../paging.js';
import { repeatableHeaders } from '../request-key.js';
import { route, type Caller, type Route } from '../route.js';
import { emptyRequestSchema, pageQuerySchema, pageSchema } from '../schemas/common.js';
import {
  experienceDeletionSchema,
  experienceDiffQuerySchema,
  experienceDiffSchema,
  experienceRollbackSchema,
  experienceSchema,
  experienceSummarySchema,
  experienceVersionSchema,
  proposalSchema,
  trialRequestSchema,
  type ExperienceView,
} from '../schemas/experience.js';
import { authorOf, experienceOf, requireAgent, summaryView, versionView } from '../views/experience.js';

function numberOf({ version }: { version: string }): number {
  if (/^[1-9]\d{0,14}$/.test(version)) return Number(version);
  throw new MusterError('not_found', `There is no version ${JSON.stringify(version)}. Give its number.`);
}

async function inUse(caller: Caller): Promise<ExperienceView> {
  const experience = experienceOf(caller);
  const adopted = await experience.adopted();
  const library = adopted === null ? undefined : await experience.versions.get(adopted);
  return { adopted: library ? versionView(library, adopted) : null };
}

export const experienceRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/experience',
    name: 'getExperience',
    summary: 'Read the library of experience that new tasks are given',
    response: experienceSchema,
    handle: (_, caller) => inUse(caller),
  }),
  route({
    method: 'get',
    path: '/experience/versions',
    name: 'listExperienceVersions',
    summary: "List the library's versions with their held-out results, newest first",
    query: pageQuerySchema,
    response: pageSchema(experienceSummarySchema),
    async handle({ query }, caller) {
      const experience = experienceOf(caller);
      const adopted = await experience.adopted();
      const { items, next } = await experience.versions.page(pageQueryOf(query));
      return pageView({ items: items.map((library) => summaryView(library, adopted)), next });
    },
  }),
  route({
    method: 'post',
    path: '/experience/versions',
    name: 'proposeExperienceVersion',
    summary: "Make a candidate version from a teacher's changes: all of them, or none",
    headers: repeatableHeaders,
    body: proposalSchema,
    status: 201,
    response: experienceVersionSchema,
    async handle({ body }, caller) {
      const { enabled, experience_version } = await readLearning(caller.ports.records, caller.project);
      if (!enabled)
        throw wrongState('Learning is off in this project. Turn it on with `muster learning on`.');
      await requireAgent(body.agent, caller);
      return versionView(
        await experienceOf(caller).propose(body, authorOf(body, caller)),
        experience_version,
      );
    },
  }),
  route({
    method: 'get',
    path: '/experience/versions/{version}',
    name: 'getExperienceVersion',
    summary: 'Read a version, with its lessons and the tasks that taught them',
    response: experienceVersionSchema,
    async handle({ params }, caller) {
      const experience = experienceOf(caller);
      return versionView(await experience.versions.require(numberOf(params)), await experience.adopted());
    },
  }),
  route({
    method: 'delete',
    path: '/experience/versions/{version}',
    name: 'deleteExperienceVersion',
    summary: 'Delete a version that is not in use, for good',
    response: experienceDeletionSchema,
    async handle({ params }, caller) {
      await experienceOf(caller).delete(numberOf(params));
      return { version: numberOf(params), deleted: true } as const;
    },
  }),
  route({
    method: 'get',
    path: '/experience/versions/{version}/diff',
    name: 'diffExperienceVersion',
    summary: 'List the lessons in which a version differs from another',
    query: experienceDiffQuerySchema,
    response: experienceDiffSchema,
    async handle({ params, query }, caller) {
      const { versions } = experienceOf(caller);
      const { version, base, lessons } = await versions.require(numberOf(params));
      const from = query.from === 0 ? null : (query.from ?? base);
      return { from, to: version, items: differencesOf(await versions.lessonsOf(from), lessons) };
    },
  }),
  route({
    method: 'put',
    path: '/experience/versions/{version}/trial',
    name: 'recordExperienceTrial',
    summary: "Record, once, a candidate's results on held-out problems beside its base's",
    body: trialRequestSchema,
    response: experienceVersionSchema,
    async handle({ params, body: { results } }, caller) {
      const experience = experienceOf(caller);
      const candidate = await experience.versions.require(numberOf(params));
      await requireFairTrial(results, candidate, caller);
      const at = new Date(caller.ports.clock.now()).toISOString();
      const tried = await experience.versions.recordTrial(candidate, trialOf(results), at);
      return versionView(tried, await experience.adopted());
    },
  }),
  route({
    method: 'post',
    path: '/experience/versions/{version}/adopt',
    name: 'adoptExperienceVersion',
    summary: 'Put a version in use in place of its base, if it did no worse on held-out problems',
    body: emptyRequestSchema,
    response: experienceSchema,
    async handle({ params }, caller) {
      await experienceOf(caller).adopt(numberOf(params));
      return inUse(caller);
    },
  }),
  route({
    method: 'post',
    path: '/experience/versions/{version}/rollback',
    name: 'rollBackExperienceVersion',
    summary: 'Take this version out of use, and go back to one that came before it',
    body: experienceRollbackSchema,
    response: experienceSchema,
    async handle({ params, body: { to } }, caller) {
      await experienceOf(caller).rollBack(numberOf(params), to);
      return inUse(caller);
    },
  }),
];
