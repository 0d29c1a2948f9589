#!/usr/bin/env node
/** Joins the command line to the local deployment. Each part is loaded only by a command that needs it. */
import { main } from '../clients/cli/main.js';

const exitCode = await main(process.argv.slice(2), {
  startServer: async (options) => (await import('../local/server.js')).startServer(options),
  adminKeyPath: async (dataDir) => (await import('../local/admin-key.js')).adminKeyPath(dataDir),
  announceServer: async (server) => (await import('../local/discovery.js')).announceServer(server),
  findServers: async () => (await import('../local/discovery.js')).findServers(),
  loadDemo: async () => (await import('../local/demo/index.js')).loadDemo(),
});
process.exit(exitCode);
