/** A ticket system starts tasks by putting events. `../schedules/triage.yaml` says what each is to do. */
import { App, Stack } from 'aws-cdk-lib';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Muster } from 'muster-agents/cdk';

const stack = new Stack(new App(), 'Agents');
const muster = new Muster(stack, 'Muster');

const tickets = muster.acceptEvents('Tickets', { source: 'acme.tickets', projects: ['default'] });
tickets.grantPut(new Role(stack, 'TicketSystem', { assumedBy: new AccountRootPrincipal() }));
