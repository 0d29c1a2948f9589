/** Chooses the CloudFormation stack that a command means. */
import { MusterError } from '../../shared/errors.js';
import type { Settings } from '../../shared/settings.js';
import type { Host, Stack, StackAddress } from './host.js';
import { currentProfileName, isSameUrl, readProfile } from './profile.js';

export interface StackFlags {
  readonly json?: boolean;
  readonly profile?: string;
  readonly stage?: string;
  readonly stack?: string;
  readonly construct?: string;
  readonly region?: string;
  readonly awsProfile?: string;
}

export function addressOf({ stage, stack, construct, region, awsProfile }: StackFlags): StackAddress {
  const name = stack ?? (stage === undefined ? 'Muster' : `Muster-${stage}`);
  return { name, construct, region, aws_profile: awsProfile };
}

export function describeStack({ name, construct, region }: StackAddress): string {
  return `${construct ? `${construct} in ` : ''}the stack ${name}${region ? ` (${region})` : ''}`;
}

/** The stack that the flags name, or else the one that `muster login` saved, if other commands would use it. */
export async function chooseStack(host: Host, flags: StackFlags, settings: Settings): Promise<Stack> {
  if ((flags.stack ?? flags.stage) !== undefined) return host.openStack(addressOf(flags));

  const isNamed = flags.profile !== undefined;
  const name = flags.profile ?? settings.profile ?? currentProfileName();
  const profile = settings.localMode && !isNamed ? undefined : readProfile(name);
  const isInUse = profile && (isNamed || settings.url === undefined || isSameUrl(settings.url, profile.url));
  const saved = isInUse ? profile.stack : undefined;
  if ((flags.region ?? flags.construct) !== undefined) {
    return host.openStack({
      name: saved?.name ?? addressOf(flags).name,
      construct: flags.construct ?? saved?.construct,
      region: flags.region ?? saved?.region,
      aws_profile: flags.awsProfile ?? saved?.aws_profile,
    });
  }
  if (!profile || !saved) {
    throw new MusterError(
      'bad_settings',
      'No AWS deployment is in use. A local server takes its keys from .env in its working folder. For AWS, run "muster login" first, or give --stage or --stack.',
    );
  }

  const stack = await host.openStack({ ...saved, aws_profile: flags.awsProfile ?? saved.aws_profile });
  // Other credentials may lead to another account, with a stack of the same name.
  if (isSameUrl(stack.url, profile.url)) return stack;
  throw new MusterError(
    'bad_settings',
    `With these AWS credentials ${describeStack(saved)} serves ${stack.url}, but you logged in to ${profile.url}. Check the credentials, or run "muster login" again.`,
  );
}
