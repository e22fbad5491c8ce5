// avsc as an RPC client and server, under the command loop that driver/peer.py describes.
"use strict";

const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const readline = require("node:readline");
const { Service } = require("avsc");

/** @typedef {Record<string, any>} Fields */
/** @typedef {(error: unknown, result?: unknown) => void} Reply */

const HOST = "127.0.0.1";

/** @type {Map<number, unknown[]>} */
const receivedByPort = new Map();
/** @type {{service: any, client: any, channel: any}[]} */
const clients = [];

/** @param {string} path @returns {any} avsc's own typings leave out most of its RPC. */
function load(path) {
  return Service.forProtocol(JSON.parse(fs.readFileSync(path, "utf8")), { wrapUnions: true });
}

/** @param {any} type @param {unknown} value @returns {unknown} */
function toJson(type, value) {
  return JSON.parse(type.toString(value ?? null));
}

/** @param {any} type @param {unknown} json @returns {unknown} */
function fromJson(type, json) {
  return type.fromString(JSON.stringify(json));
}

/** @type {Record<string, (parameters: Fields, reply: Reply) => void>} */
const shelf = {
  add: ({ a, b, c = 0 }, reply) => reply(null, a + b + c),
  get: ({ key }, reply) => {
    /** @type {Fields} */
    const errors = {
      nope: { "test.wire.Missing": { key } },
      locked: { "test.wire.Locked": { owner: 7 } },
      boom: new Error("boom"),
    };
    reply(errors[key], { name: key, qty: 3 });
  },
  echo: ({ data }, reply) => reply(null, data),
  nap: ({ ms }, reply) => setTimeout(reply, ms, null, ms),
  clear: (_, reply) => reply(null, null),
};

/** @param {Fields} command @returns {Promise<number>} */
async function serve({ protocol, scheme, replies = {} }) {
  const service = load(protocol);
  const server = service.createServer();
  /** @type {unknown[]} */
  const received = [];
  for (const { name, oneWay, requestType, responseType } of service.messages) {
    /** @param {Fields} parameters @param {Reply} [reply] Absent for a one-way message. */
    const record = (parameters, reply) => {
      received.push(toJson(requestType, parameters));
      reply?.(null, fromJson(responseType, replies[name]));
    };
    server.onMessage(name, oneWay || name in replies ? record : shelf[name]);
  }
  const listener =
    scheme === "tcp"
      ? net.createServer({ noDelay: true }, (socket) => server.createChannel(socket))
      : http.createServer((request, response) => {
          response.setHeader("Content-Type", "avro/binary");
          server.createChannel((/** @type {Reply} */ reply) => {
            reply(null, response);
            return request;
          });
        });
  await once(listener.listen(0, HOST), "listening");
  const { port } = /** @type {net.AddressInfo} */ (listener.address());
  receivedByPort.set(port, received);
  return port;
}

/** @param {number} port @returns {(reply: Reply) => http.ClientRequest} */
function post(port) {
  const headers = { "Content-Type": "avro/binary" };
  return (reply) =>
    http.request({ host: HOST, port, method: "POST", headers }, (response) => reply(null, response)).on("error", reply);
}

/** @param {Fields} command @returns {Promise<number>} */
async function connect({ protocol, scheme, port }) {
  const service = load(protocol);
  const client = service.createClient();
  const transport = scheme === "tcp" ? net.connect({ host: HOST, port, noDelay: true }) : post(port);
  const channel = client.createChannel(transport);
  // avsc opens with a ping. Waiting for its end keeps the order of handshakes fixed.
  await new Promise((resolve, reject) => {
    let refusals = 0;
    channel.on("eot", (/** @type {number} */ _, /** @type {Error} */ error) => reject(error));
    channel.on("handshake", (/** @type {Fields} */ _, /** @type {Fields} */ { match }) => {
      if (match !== "NONE") resolve(null);
      else if (++refusals > 2) channel.destroy(new Error("the server keeps saying NONE"));
    });
  });
  return clients.push({ service, client, channel }) - 1;
}

/** @param {Fields} command @returns {Promise<Fields>} */
function call({ client, message, parameters }) {
  const { requestType, responseType } = clients[client].service.message(message);
  return new Promise((resolve) => {
    /** @param {any} error @param {unknown} result */
    const done = (error, result) => {
      if (error instanceof Error) resolve({ system: error.message });
      else if (error) resolve({ declared: error.unwrap() });
      else resolve({ result: toJson(responseType, result) });
    };
    clients[client].client.emitMessage(message, fromJson(requestType, parameters), done);
  });
}

/** @param {Fields} command @returns {Promise<unknown[]>} */
async function naps({ client, ms: lengths }) {
  /** @type {unknown[]} */
  const finished = [];
  const nap = async (/** @type {number} */ ms) => {
    const outcome = await call({ client, message: "nap", parameters: { ms } });
    finished.push(outcome.result ?? outcome);
  };
  await Promise.all(lengths.map(nap));
  return finished;
}

/** @param {Fields} command @returns {Promise<null>} */
function ping({ client }) {
  return new Promise((resolve, reject) => {
    clients[client].channel.ping((/** @type {?Error} */ error) => (error ? reject(error) : resolve(null)));
  });
}

/** @type {Record<string, (command: Fields) => unknown>} */
const commands = {
  serve,
  received: ({ port }) => receivedByPort.get(port),
  connect,
  call,
  naps,
  ping,
};

async function main() {
  console.log(JSON.stringify({ ok: "ready" }));
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const command = JSON.parse(line);
    try {
      console.log(JSON.stringify({ ok: await commands[command.command](command) }));
    } catch (error) {
      console.log(JSON.stringify({ error: String(error) }));
    }
  }
  process.exit(0);
}

main();
