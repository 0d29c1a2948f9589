/** Publishes a change as a branch and a pull request. The key names the branch, so there is never a second of either. */
import { AdapterError, type Connection, type Prospect, type Publication } from '../adapter.js';
import { bodyOf } from './body.js';
import { ifMissing, isRefusal, openRepository, type Repository } from './client.js';
import { commitChange } from './commit.js';
import { chooseRepository, originOfTask, type PublishOptions, type Settings } from './options.js';
import { line } from './text.js';

/** GitHub takes 256, and making a title inert may lengthen it by half. */
const MAX_TITLE_CHARACTERS = 160;

interface Destination {
  readonly repository: Repository;
  readonly commit: string;
  readonly base: string;
}

async function tipOf({ github, at }: Repository, branch: string): Promise<string | undefined> {
  try {
    return (
      await github.request('GET /repos/{owner}/{repo}/git/ref/{ref}', { ...at, ref: `heads/${branch}` })
    ).data.object.sha;
  } catch (error) {
    if (isRefusal(error, 404)) return undefined;
    throw error;
  }
}

/** Throws unless a pull request could be opened that holds the task's change and nothing else. */
export async function findDestination(
  connection: Connection<Settings>,
  options: PublishOptions,
  { commit, input }: Prospect,
): Promise<Destination> {
  const origin = originOfTask(input, connection.name);
  const repository = await openRepository(
    connection,
    chooseRepository(connection.settings, options.repository ?? origin.repository),
  );
  const { github, at, fullName } = repository;
  if (repository.isReadOnly)
    throw new AdapterError(`${fullName} is archived, or the token may only read it.`, {
      remedy: 'Give the token write access to Contents and Pull requests.',
    });
  if (!commit)
    throw new AdapterError(
      "A pull request needs a commit to start from, and the task's files are from none.",
      {
        remedy: `Give --read ${connection.name}, or --repo with a clone.`,
      },
    );

  const readBranch =
    !options.base && origin.ref && (await tipOf(repository, origin.ref)) ? origin.ref : undefined;
  const base = options.base ?? readBranch ?? repository.defaultBranch;
  const [problem, remedy] = [
    `${fullName} has no branch ${JSON.stringify(base)} that holds the commit ${commit}.`,
    'Push the commit, or give the branch that has it as the option base.',
  ];
  const { data } = await github
    .request('GET /repos/{owner}/{repo}/compare/{basehead}', {
      ...at,
      basehead: `${commit}...${base}`,
      per_page: 1,
    })
    .catch(ifMissing(problem, remedy));
  if (data.behind_by > 0) throw new AdapterError(problem, { remedy });
  return { repository, commit, base };
}

function requireChange({ change, manifest }: Publication, { allow_workflows }: Settings): void {
  // With no author, the only new file is the task's text, which Muster saved.
  if (change.files.length === 0 || manifest.authors.length === 0)
    throw new AdapterError('The task changed no file, so there is nothing to pull.');
  const workflow = change.files.find(({ path }) => /^\.github\/(workflows|actions)\//i.test(path));
  if (workflow && !allow_workflows)
    throw new AdapterError(
      `The task changed ${JSON.stringify(workflow.path)}, which could run with the repository's secrets.`,
      {
        remedy:
          'Read it, and push it yourself with `muster apply`. Or give the integration the setting allow_workflows=true.',
      },
    );
}

async function createBranch(repository: Repository, branch: string, sha: string): Promise<void> {
  const { github, at } = repository;
  await github
    .request('POST /repos/{owner}/{repo}/git/refs', { ...at, ref: `refs/heads/${branch}`, sha })
    .catch(async (error: unknown) => {
      const tip = isRefusal(error, 422) ? await tipOf(repository, branch) : undefined;
      if (tip === undefined) throw error;
      if (tip !== sha)
        throw new AdapterError(`The branch ${branch} holds a commit that was not checked.`, {
          remedy: 'Delete it, and retry.',
        });
    });
}

/** A closed one counts too, though GitHub would open another beside it. */
async function findPull({ github, at }: Repository, branch: string): Promise<string | undefined> {
  const query = { ...at, head: `${at.owner}:${branch}`, state: 'all' as const, per_page: 1 };
  return (await github.request('GET /repos/{owner}/{repo}/pulls', query)).data[0]?.html_url;
}

function referenceOf(
  connection: Connection<Settings>,
  { task, options }: Publication<PublishOptions>,
): string {
  const { repository, issue } = originOfTask(task.input, connection.name);
  return issue
    ? `${options.closes ? 'Closes' : 'For'} ${chooseRepository(connection.settings, repository)}#${issue}.`
    : '';
}

export async function publish(
  connection: Connection<Settings>,
  publication: Publication<PublishOptions>,
): Promise<{ url: string }> {
  const { key, options, task, change, step } = publication;
  requireChange(publication, connection.settings);
  const { repository, commit, base } = await findDestination(connection, options, {
    commit: change.commit,
    input: task.input,
  });
  const { github, at } = repository;
  const head = `muster/${key}`;
  const title = line(options.title ?? task.title, MAX_TITLE_CHARACTERS);
  const message = `${title}\n\nMuster-Task: ${task.id}\nMuster-Assurance: ${publication.manifest.assurance}\n`;
  const sha = await commitChange(repository, publication, commit, message);

  const url = await step('pull request', async ({ mayHaveRun }) => {
    const earlier = mayHaveRun ? await findPull(repository, head) : undefined;
    if (earlier) return earlier;
    await createBranch(repository, head, sha);
    const body = bodyOf(publication, referenceOf(connection, publication));
    try {
      const pull = { ...at, title, body, head, base, draft: options.draft };
      return (await github.request('POST /repos/{owner}/{repo}/pulls', pull)).data.html_url;
    } catch (error) {
      const rival = isRefusal(error, 422) ? await findPull(repository, head) : undefined;
      if (rival) return rival;
      throw error;
    }
  });
  return { url };
}
