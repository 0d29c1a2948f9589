#!/usr/bin/env node
/** Joins the command line to the local deployment and to AWS. Each part is loaded only by a command that needs it. */
import { main } from '../clients/cli/main.js';

const exitCode = await main(process.argv.slice(2), {
  async startServer(options) {
    // With memory to spare, V8 lets the heap grow to four times what is live before it collects.
    process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=40');
    return (await import('../local/server.js')).startServer(options);
  },
  adminKeyPath: async (dataDir) => (await import('../local/admin-key.js')).adminKeyPath(dataDir),
  announceServer: async (server) => (await import('../local/discovery.js')).announceServer(server),
  findServers: async () => (await import('../local/discovery.js')).findServers(),
  loadDemo: async () => (await import('../local/demo/index.js')).loadDemo(),
  openStack: async (address) => (await import('../shared/aws/account.js')).openStack(address),
  backUp: async (job) => (await import('../local/backup/back-up.js')).backUp(job),
  restore: async (job) => (await import('../local/backup/restore.js')).restore(job),
});
process.exit(exitCode);
