/**
 * Node's permission model leaves sockets and signals open, so this closes the ordinary ways to them.
 * It shares a process with the code that it restrains: it stops accidents, and is no boundary.
 */
'use strict';
const dgram = require('node:dgram');
const dns = require('node:dns');
const { syncBuiltinESMExports } = require('node:module');
const net = require('node:net');

const LOOPBACK = new Set(['localhost', '127.0.0.1', '::1', '0.0.0.0', '::']);

function denied(what) {
  return Object.assign(new Error(`A check may not ${what}.`), { code: 'ERR_ACCESS_DENIED' });
}

function refuseNetwork() {
  throw denied('use the network');
}

// Tests often start a server and call it, so a process may reach its own.
const servers = new Set();
const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (...args) {
  servers.add(this);
  return listen.apply(this, args);
};

function isOwnServer(args) {
  // `net.connect()` hands its arguments over as one list.
  const [first, second] = args.flat();
  const { port, host, path } =
    typeof first === 'object' ? first : { port: first, host: typeof second === 'string' ? second : null };
  if (path || !LOOPBACK.has(host ?? 'localhost')) return false;
  return [...servers].some((server) => server.address()?.port === Number(port));
}

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  if (isOwnServer(args)) return connect.apply(this, args);
  // Callers attach their handlers after this returns.
  this.connecting = true;
  setImmediate(() => this.destroy(denied('use the network')));
  return this;
};

for (const method of ['bind', 'connect', 'send']) dgram.Socket.prototype[method] = refuseNetwork;

for (const api of [dns, dns.promises]) {
  const { lookup } = api;
  api.lookup = (host, ...rest) => (LOOPBACK.has(host) ? lookup(host, ...rest) : refuseNetwork());
  for (const owner of [api, api.Resolver.prototype]) {
    const queries = Object.getOwnPropertyNames(owner).filter((name) =>
      /^(resolve|reverse|lookupS)/.test(name),
    );
    for (const name of queries) owner[name] = refuseNetwork;
  }
}

const ownPid = process.pid;
for (const method of ['_kill', '_debugProcess']) {
  const send = process[method];
  process[method] = (pid, ...rest) => {
    if (pid !== ownPid) throw denied('signal another process');
    return send.call(process, pid, ...rest);
  };
}

syncBuiltinESMExports();
