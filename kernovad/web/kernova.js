// Kernova's JavaScript client, for browsers and Node. It reconnects, resumes what it follows, and serves tools.

/** @import { Ask, Callbacks, DefineTool, Event as LogEvent, Failure, Invoke, Methods, Run, RunEvent, Welcome } from "./protocol.js" */

/**
 * @typedef {object} Options
 * @property {string} url The gateway's address, such as `http://127.0.0.1:4555`.
 * @property {string} token
 * @property {string} [app] The app to define in, and to look in first.
 * @property {typeof WebSocket} [WebSocket] For a runtime that has none of its own.
 *
 * @typedef {Invoke & { signal: AbortSignal }} Context
 * @typedef {(input: any, context: Context) => unknown} Handler
 * @typedef {{ output: unknown } | { error: Failure }} Outcome
 * @typedef {{ attempt: number, stop: AbortController, done: Promise<Outcome>, outcome?: Outcome }} HandlerCall
 * @typedef {{ method: string, params: any, wasSent: boolean, resolve(result: any): void, reject(error: Error): void }} OpenCall
 */

const HEARTBEAT_MS = 15_000;
const MAX_BACKOFF_MS = 3000;
// Methods that are safe to send twice without a key.
const REPEATABLE =
  /^ping$|\.(list|get\w*|status|stats|messages|history|follow|wait|result|recall|search|query|prompt|define|offer|attach|save|subscribe|unsubscribe|unfollow|discover)$/;

/** An error with one of the daemon's stable codes. */
export class KernovaError extends Error {
  /** @param {string} code @param {string} message @param {Record<string, any>} [data] */
  constructor(code, message, data = {}) {
    super(message);
    this.name = "KernovaError";
    this.code = code;
    this.data = data;
  }
}

/** A random id, for a `key` or a thread. @param {string} prefix */
export function newId(prefix) {
  const bytes = [...crypto.getRandomValues(new Uint8Array(12))];
  return `${prefix}_${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** As `JSON.parse`, but an integer that a number would round becomes a `BigInt`. @param {string} text */
export function parseJson(text) {
  /** @type {(key: string, value: unknown, context?: { source: string }) => unknown} */
  const exact = (_key, value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) && context && /^-?\d+$/.test(context.source)
      ? BigInt(context.source)
      : value;
  return JSON.parse(text, /\d{16}/.test(text) ? exact : undefined);
}

/** As `JSON.stringify`, and it takes a `BigInt`. @param {unknown} value @param {number} [indent] */
export function stringifyJson(value, indent) {
  const { rawJSON } = /** @type {{ rawJSON?: (text: string) => unknown }} */ (JSON);
  /** @type {(key: string, each: unknown) => unknown} */
  const plain = (_key, each) => {
    if (typeof each === "bigint" && rawJSON) return rawJSON(String(each));
    // The daemon cannot read half of a surrogate pair, and so could not say which request it refuses.
    return typeof each === "string" ? each.replace(/\p{Surrogate}/gu, "\ufffd") : each;
  };
  return JSON.stringify(value, plain, indent);
}

/** One connection to a daemon. It dispatches `status` whenever `status` changes. */
export class Kernova extends EventTarget {
  /** @type {"connecting" | "connected" | "reconnecting" | "closed"} */
  status = "connecting";
  /** Why it is closed. @type {KernovaError | undefined} */
  error;
  /** The daemon's version and limits, and the token's role and owner. */
  welcome = /** @type {Welcome} */ ({});

  #options;
  #instanceId = newId("js");
  #lastId = 0;
  #failures = 0;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {Map<number, OpenCall>} */
  #calls = new Map();
  /** By `followId` or `subscriptionId`. @type {Map<string, (params: any) => void>} */
  #listeners = new Map();
  /** What to do again on each new connection. @type {Set<() => Promise<unknown>>} */
  #setups = new Set();
  /** By kind and name. @type {Map<string, Handler>} */
  #handlers = new Map();
  /** By `callId`, until the daemon has stored the result. @type {Map<string, HandlerCall>} */
  #handlerCalls = new Map();

  /** Connect, or reject with the reason. Once connected, it reconnects by itself. @param {Options} options */
  static async connect(options) {
    const client = new Kernova(options);
    await new Promise((resolve) => client.addEventListener("status", resolve, { once: true }));
    if (client.status === "connected") return client;
    const cause = `Cannot reach ${options.url}. Check that the daemon runs, and that it allows this page's origin.`;
    client.#end(new KernovaError("daemon_unavailable", cause));
    throw client.error;
  }

  /** Start connecting, and keep trying. Calls wait until it is connected. @param {Options} options */
  constructor(options) {
    super();
    if (!/^[\w.-]+$/.test(options.token)) throw new KernovaError("unauthorized", "That is not a token.");
    this.#options = options;
    this.#open();
  }

  /**
   * Call any method. If the connection is lost, a read or a call with a `key` is sent again on the next one.
   * Any other rejects with `outcome_unknown`.
   * @template {keyof Methods} M
   * @param {M} method
   * @param {Methods[M]["params"]} params
   * @param {AbortSignal} [signal] Stops the waiting, and not the work.
   * @returns {Promise<Methods[M]["result"]>}
   */
  call(method, params, signal) {
    const id = ++this.#lastId;
    const abort = () => this.#calls.get(id)?.reject(signal?.reason);
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.error) throw this.error;
      signal?.addEventListener("abort", abort);
      this.#calls.set(id, { method, params, wasSent: false, resolve, reject });
      if (this.status === "connected") this.#sendCall(id);
    }).finally(() => {
      this.#calls.delete(id);
      signal?.removeEventListener("abort", abort);
    });
  }

  /** Ask an agent, and wait for the answer. @param {string} goal @param {Omit<Ask, "goal">} [options] */
  ask(goal, options = {}) {
    return this.call("intent.ask", { key: newId("key"), ...options, goal });
  }

  /** Start an agent's run, and give its id. @param {string} goal @param {Omit<Ask, "goal">} [options] */
  async submit(goal, options = {}) {
    return (await this.call("intent.submit", { key: newId("key"), ...options, goal })).runId;
  }

  /**
   * Pass each event of a run's feed to `onEvent`, with none lost or repeated, and give the run once it has ended.
   * @param {string} runId
   * @param {(event: RunEvent["event"]) => void} onEvent
   * @param {{ after?: number, signal?: AbortSignal }} [options]
   * @returns {Promise<Run>}
   */
  async follow(runId, onEvent, { after, signal } = {}) {
    const params = { runId, after, followId: newId("follow") };
    this.#listeners.set(params.followId, (/** @type {RunEvent} */ { event }) => {
      params.after = event.seq;
      onEvent(event);
    });
    try {
      return await this.call("run.follow", params, signal);
    } finally {
      this.#listeners.delete(params.followId);
      if (signal?.aborted) this.call("run.unfollow", { followId: params.followId }).catch(ignore);
    }
  }

  /**
   * Pass each matching event of the log to `onEvent`, until `signal` aborts. Resolves once subscribed.
   * @param {string} pattern
   * @param {(event: LogEvent) => void} onEvent
   * @param {{ after?: number, owner?: string, signal?: AbortSignal }} [options]
   */
  async subscribe(pattern, onEvent, { after, owner, signal } = {}) {
    const params = { pattern, after, owner, subscriptionId: newId("sub") };
    /** @returns {Promise<void>} */
    const subscribe = async () => {
      try {
        const start = await this.call("event.subscribe", params, signal);
        params.after ??= start.after;
      } catch (error) {
        if (!(error instanceof KernovaError && error.code === "cursor_expired")) throw error;
        return skipLost();
      }
    };
    const skipLost = () => {
      this.dispatchEvent(new Event("eventslost"));
      params.after = undefined;
      return subscribe();
    };
    this.#listeners.set(
      params.subscriptionId,
      (/** @type {Callbacks["event" | "event.lost"]["params"]} */ event) => {
        if (!("seq" in event)) return void skipLost().catch(ignore);
        params.after = event.seq;
        onEvent(event);
      },
    );
    signal?.addEventListener("abort", () => {
      this.#setups.delete(subscribe);
      this.#listeners.delete(params.subscriptionId);
      this.call("event.unsubscribe", { subscriptionId: params.subscriptionId }).catch(ignore);
    });
    await subscribe();
    this.#setups.add(subscribe);
  }

  /**
   * Define a tool, and serve it from here. With a worker's token, serve one that an admin has defined.
   * @param {DefineTool} definition
   * @param {Handler} handler
   */
  async tool(definition, handler) {
    const handlers = [{ kind: "tool", name: definition.name }];
    const offer = () => this.call("handler.offer", { handlers });
    this.serve("tool", definition.name, handler);
    await this.call("ping", {});
    await (this.welcome.role === "worker" ? offer() : this.call("tool.define", definition));
    this.#setups.add(offer);
  }

  /** Answer the daemon's calls of one kind and name. @param {string} kind @param {string} name @param {Handler} handler */
  serve(kind, name, handler) {
    this.#handlers.set(`${kind}:${name}`, handler);
  }

  /** Disconnect. Open calls reject, and the runs that they started carry on. */
  close() {
    if (this.status === "connected") this.#send({ method: "client.goodbye", params: {} });
    this.#end(new KernovaError("daemon_unavailable", "The client is closed."));
  }

  get #endpoint() {
    return `${this.#options.url.replace(/^ws/, "http").replace(/\/(rpc)?$/, "")}/rpc`;
  }

  #open() {
    const { WebSocket = globalThis.WebSocket, token, app } = this.#options;
    if (!WebSocket)
      throw new TypeError("There is no WebSocket here. Use Node 22, or give the `WebSocket` option.");
    // A browser cannot set a WebSocket's headers, so the token travels as a subprotocol.
    const socket = new WebSocket(this.#endpoint.replace(/^http/, "ws"), ["kernova", `bearer.${token}`]);
    const hello = { app, instanceId: this.#instanceId, keepsResults: true };
    let silentBeats = 0;
    this.#socket = socket;
    socket.onopen = () => this.#send({ id: 0, method: "client.hello", params: hello });
    socket.onclose = socket.onerror = () => this.#reconnect();
    socket.onmessage = ({ data }) => {
      silentBeats = 0;
      this.#receive(parseJson(data));
    };
    // A connection that died while a laptop slept never reports that it has closed.
    this.#timer = setInterval(() => {
      if (socket.bufferedAmount) return;
      if (++silentBeats > 2) this.#reconnect();
      else if (this.status === "connected") this.call("ping", {}).catch(ignore);
    }, HEARTBEAT_MS);
  }

  #disconnect() {
    clearInterval(this.#timer);
    if (!this.#socket) return;
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null, onerror: ignore }).close();
    this.#socket = undefined;
  }

  async #reconnect() {
    this.#disconnect();
    for (const { method, params, wasSent, reject } of this.#calls.values()) {
      const hasKey = params.key || (params.runId && /^(intent|agent|thread|task|workflow)\./.test(method));
      if (wasSent && !hasKey && !REPEATABLE.test(method)) {
        const cause = `The connection was lost during ${method}, which may have taken effect. Give it a \`key\`.`;
        reject(new KernovaError("outcome_unknown", cause));
      }
    }
    if (this.status === "connected") this.#setStatus("reconnecting");
    // A WebSocket does not say why it was refused, so ask the same path over HTTP.
    const headers = { Authorization: `Bearer ${this.#options.token}` };
    const reply = await fetch(this.#endpoint, { headers, signal: AbortSignal.timeout(MAX_BACKOFF_MS) }).catch(
      ignore,
    );
    if (reply?.status === 401) {
      this.#end(new KernovaError("unauthorized", "The token is unknown, has expired or has been revoked."));
    }
    if (this.error) return;
    this.#timer = setTimeout(() => this.#open(), Math.min(100 * 2 ** this.#failures++, MAX_BACKOFF_MS));
    this.#setStatus("reconnecting");
  }

  /** @param {Welcome} welcome */
  #resume(welcome) {
    this.welcome = welcome;
    this.#failures = 0;
    for (const [callId, { outcome }] of this.#handlerCalls) {
      if (outcome) this.#send({ method: "handler.report", params: { callId, ...outcome } });
    }
    for (const setup of this.#setups) setup().catch(ignore);
    for (const id of this.#calls.keys()) this.#sendCall(id);
    this.#setStatus("connected");
  }

  /** @param {KernovaError} error */
  #end(error) {
    this.error ??= error;
    this.#disconnect();
    for (const call of this.#calls.values()) call.reject(this.error);
    this.#setStatus("closed");
  }

  /** @param {Kernova["status"]} status */
  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.dispatchEvent(new Event("status"));
  }

  /** @param {object} message */
  #send(message) {
    const text = stringifyJson({ jsonrpc: "2.0", ...message });
    const limit = this.welcome.maxMessageBytes;
    // The daemon would close the connection, and the message would then be sent again without end.
    if (text.length * 3 > limit && new Blob([text]).size > limit) {
      throw new KernovaError("limit_exceeded", `The message is larger than ${limit} bytes. Send less.`);
    }
    this.#socket?.send(text);
  }

  /** @param {number} id */
  #sendCall(id) {
    const call = /** @type {OpenCall} */ (this.#calls.get(id));
    try {
      this.#send({ id, method: call.method, params: call.params });
      call.wasSent = true;
    } catch (error) {
      call.reject(/** @type {Error} */ (error));
    }
  }

  /** @param {{ id?: any, method?: keyof Callbacks, params?: any, result?: any, error?: any }} message */
  #receive({ id, method, params, result, error }) {
    if (method === "handler.invoke") this.#answer(id, params);
    else if (method === "handler.ack") this.#handlerCalls.delete(params.callId);
    else if (method === "handler.cancel") this.#handlerCalls.get(params.callId)?.stop.abort();
    else if (method) this.#listeners.get(params.followId ?? params.subscriptionId)?.(params);
    else if (id === 0) error ? this.#end(errorFrom(error)) : this.#resume(result);
    else if (error) this.#calls.get(id)?.reject(errorFrom(error));
    else this.#calls.get(id)?.resolve(result);
  }

  /** A call that is repeated is answered from the first, so no handler runs twice. @param {string} id @param {Invoke} invoke */
  async #answer(id, invoke) {
    const { callId, attempt = 1 } = invoke;
    const socket = this.#socket;
    let call = this.#handlerCalls.get(callId);
    if (!call || (call.outcome && "error" in call.outcome && attempt > call.attempt)) {
      const stop = new AbortController();
      call = { attempt, stop, done: this.#runHandler({ ...invoke, signal: stop.signal }) };
      this.#handlerCalls.set(callId, call);
    }
    const outcome = await call.done;
    call.outcome = outcome;
    // The daemon takes no reports from a user's token.
    if (this.welcome.role === "user") this.#handlerCalls.delete(callId);
    if (socket === this.#socket) {
      this.#send(
        "error" in outcome ? { id, error: wireError(outcome.error) } : { id, result: outcome.output },
      );
    } else if (this.status === "connected") {
      this.#send({ method: "handler.report", params: { callId, ...outcome } });
    }
  }

  /** @param {Context} context @returns {Promise<Outcome>} */
  async #runHandler(context) {
    let returned = false;
    try {
      const handler = this.#handlers.get(`${context.kind}:${context.name}`);
      if (!handler) throw new Error(`This client has no ${context.kind} named ${context.name}.`);
      const output = await handler(context.input, context);
      returned = true;
      const text = stringifyJson(output) ?? "null";
      if (new Blob([text]).size + 4096 > this.welcome.maxMessageBytes)
        throw new Error("The result is too large.");
      return { output: parseJson(text) };
    } catch (error) {
      const code = context.signal.aborted && !returned ? "cancelled" : "handler_failed";
      return {
        error: { code, message: error instanceof Error ? error.message : String(error), data: { returned } },
      };
    }
  }
}

function ignore() {
  return undefined;
}

/** @param {{ message: string, data?: Record<string, any> }} error */
function errorFrom({ message, data: { code = "internal_error", ...data } = {} }) {
  return new KernovaError(code, data.detail ? `${message}: ${data.detail}` : message, data);
}

/** @param {Failure} failure */
function wireError({ code, message, data }) {
  return { code: -32000, message, data: { ...data, code } };
}
