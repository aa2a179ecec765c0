// Sends every TCP connection of a Node process to the seal. Node's fetch ignores the proxy variables.
"use strict";
const childProcess = require("node:child_process");
const net = require("node:net");
const path = require("node:path");
const tls = require("node:tls");

const seal = JSON.parse(process.env.GOLDENTOOL_SEAL);
const listening = new Set();

// Libraries that read these would hide which port a connection is for. Children still get them.
const proxies = {};
for (const name of Object.keys(process.env).filter((name) => /^(https?|all)_proxy$/i.test(name))) {
  proxies[name] = process.env[name];
  delete process.env[name];
}

const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (...args) {
  this.once("listening", () => {
    const place = this.address();
    listening.add(place?.port ?? place);
    // The target's other processes may connect to it too.
    if (place) note("listening", place.port ? `localhost:${place.port}` : path.resolve(place), () => {});
  });
  return listen.apply(this, args);
};

// A connection cannot be made to wait for a greeting, so the seal opens a port that stands for its address.
const connect = net.Socket.prototype.connect;
function note(subject, text, then) {
  const socket = connect.call(new net.Socket(), seal.port, "127.0.0.1");
  const size = Buffer.byteLength(text);
  socket.write(`NOTE /${subject} HTTP/1.1\r\nProxy-Authorization: ${seal.login}\r\n`);
  socket.write(`Connection: close\r\nContent-Length: ${size}\r\n\r\n${text}`);
  let answer = "";
  socket.on("data", (data) => (answer += data)).on("error", () => {});
  socket.on("close", () => then(answer.slice(9, 12) === "200", answer.split("\r\n\r\n")[1]));
}

net.Socket.prototype.connect = function (...args) {
  const [options, callback] = Array.isArray(args[0]) ? args[0] : net._normalizeArgs(args);
  const host = options.host || "localhost";
  const port = Number(options.port);
  const isHere = ["localhost", "127.0.0.1", "::1"].includes(host);
  if (options.path ? listening.has(options.path) : isHere && (listening.has(port) || port === seal.port)) {
    return connect.apply(this, args);
  }
  const address = options.path ? path.resolve(options.path) : `${host.includes(":") ? `[${host}]` : host}:${port}`;
  if (callback) this.once("connect", callback);
  this.connecting = true;
  note(options.path ? "connection" : "door", address, (isAllowed, door) => {
    if (this.destroyed) return;
    if (!isAllowed) {
      const error = new Error(`goldentool: ${address} is outside the seal`);
      return this.destroy(Object.assign(error, { code: "ECONNREFUSED" }));
    }
    const toDoor = { ...options, host: "127.0.0.1", port: Number(door), family: 4, localAddress: undefined };
    connect.call(this, options.path ? options : toDoor);
  });
  return this;
};

// NODE_EXTRA_CA_CERTS does not reach a client that names its own authorities.
const connectTls = tls.connect;
tls.connect = function (...args) {
  const own = args.map((options) => {
    if (options?.rejectUnauthorized === false) note("unverified", options.servername || options.host || "", () => {});
    if (!options?.ca) return options;
    const authorities = [options.ca].flat().map(String);
    note("trust", JSON.stringify([null, null, authorities.join("\n")]), () => {});
    return { ...options, ca: [...authorities, seal.certificate] };
  });
  return connectTls.apply(this, own);
};

const spawn = childProcess.ChildProcess.prototype.spawn;
childProcess.ChildProcess.prototype.spawn = function (options) {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 20;
  const isMcp = new Error().stack.includes("@modelcontextprotocol");
  Error.stackTraceLimit = limit;
  if (isMcp) {
    // The MCP SDK's stdio client gets a relay to the seal in place of its server.
    const relay = [path.join(__dirname, "goldentool_relay.py"), String(seal.port), seal.login];
    return spawn.call(this, { ...options, file: seal.python, args: [seal.python, "-I", ...relay, ...options.args] });
  }
  const envPairs = [...Object.entries(proxies).map((pair) => pair.join("=")), ...(options.envPairs ?? [])];
  return spawn.call(this, { ...options, envPairs });
};

for (const name of ["spawnSync", "execSync", "execFileSync"]) {
  const run = childProcess[name];
  childProcess[name] = function (...args) {
    Object.assign(process.env, proxies);
    try {
      return run.apply(this, args);
    } finally {
      for (const variable of Object.keys(proxies)) delete process.env[variable];
    }
  };
}
require("node:module").syncBuiltinESMExports();
