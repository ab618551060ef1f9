// Hooks for restest: change requests, judge replies, and set a run up.
// `restest run --hooks hooks.mjs` supplies this module itself. A copy of this file gives an editor its types.

import { spawnSync } from "node:child_process";
import { writeSync } from "node:fs";
import * as modules from "node:module";
import { Socket } from "node:net";
import { basename, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";

/**
 * @typedef {Record<string, string>} Headers Names are in any letter case. A repeated name's values are joined by commas.
 * @typedef {{ url: string }} Run `url` is the address that the API's paths are added to.
 * @typedef {{ method: string, url: string, status: number, headers: Headers, body: string }} Given
 * @typedef {{ hook: number, operation: string, request: Given, reply: Given, url: string }} Call
 * @typedef {{ kind: string, name: string, operations: string[], run: Function }} Hook
 */

/** @param {Headers} values @returns {Headers} */
function headersOf(values) {
  const lower = (/** @type {string | symbol} */ name) => (typeof name === "string" ? name.toLowerCase() : name);
  const headers = new Proxy(Object.create(null), {
    get: (own, name) => own[lower(name)],
    has: (own, name) => lower(name) in own,
    deleteProperty: (own, name) => delete own[lower(name)],
    set(own, name, value) {
      if (typeof value !== "string") throw new TypeError(`the header ${String(name)} must be a string, not ${typeof value}`);
      return Reflect.set(own, lower(name), value);
    },
  });
  return Object.assign(headers, values);
}

class Message {
  /** @type {Buffer} */
  #body;
  /** @type {any} */
  #json;
  /** Of `#json` as the bytes have it; null until it is asked for. @type {string | undefined | null} */
  #spelling = null;

  /** @param {Given} given */
  constructor(given) {
    this.headers = headersOf(given.headers);
    this.#body = Buffer.from(given.body, "base64");
  }

  /** The bytes, with any change that was made to `json`. @returns {Buffer} */
  get body() {
    const spelling = this.#spelling === null ? null : JSON.stringify(this.#json);
    if (spelling !== this.#spelling) [this.#body, this.#spelling] = [Buffer.from(spelling ?? ""), spelling];
    return this.#body;
  }

  /** @param {Uint8Array | string} body */
  set body(body) {
    [this.#body, this.#spelling] = [Buffer.from(body), null];
  }

  /** The body as JSON, or undefined if it is none. Change it in place, or assign to it. @returns {any} */
  get json() {
    if (this.#spelling === null) {
      try {
        this.#json = JSON.parse(this.#body.toString().replace(/^\uFEFF/, ""));
        this.#spelling = JSON.stringify(this.#json);
      } catch {
        this.#json = this.#spelling = undefined;
      }
    }
    return this.#json;
  }

  set json(value) {
    [this.#json, this.#spelling] = [value, ""];
  }
}

/** @type {WeakSet<Request>} */
const skipped = new WeakSet();

/** The request as it goes over the wire, keys included. It may be one that is broken on purpose. */
export class Request extends Message {
  /** @param {string} operation @param {Given} given */
  constructor(operation, given) {
    super(given);
    this.operation = operation;
    this.method = given.method;
    this.url = given.url;
  }

  /** Keeps the request from being sent. */
  skip() {
    skipped.add(this);
  }
}

/** A reply of any status. */
export class Reply extends Message {
  /** @param {Given} given */
  constructor(given) {
    super(given);
    this.status = given.status;
  }
}

/** @type {Hook[]} */
const hooks = [];

/** @param {string} kind @param {string | string[]} named @param {Function} run */
function add(kind, named, run) {
  const operations = [named].flat();
  if (typeof run !== "function" || operations.some((operation) => typeof operation !== "string")) {
    throw new TypeError(`${kind} takes ${kind === "before" || kind === "check" ? "operations and " : ""}a function`);
  }
  if (kind === "check" && !run.name) throw new TypeError("a check needs a function with a name, which its errors get");
  hooks.push({ kind, name: run.name || kind, operations, run });
}

/**
 * Calls `run` with each request to these operations, just before it is sent.
 * @param {string | string[]} operations @param {(request: Request) => unknown} run
 */
export function before(operations, run) {
  add("before", operations, run);
}

/**
 * Calls `run` with each request and its reply. A failed assertion, or returning false, is an error.
 * @param {string | string[]} operations @param {(request: Request, reply: Reply) => unknown} run
 */
export function check(operations, run) {
  add("check", operations, run);
}

/**
 * Calls `run` once, before testing. It may return values by their place, as a plan's `fixed` has them.
 * @param {(run: Run) => Record<string, unknown> | void | Promise<Record<string, unknown> | void>} run
 */
export function setup(run) {
  add("setup", [], run);
}

/**
 * Calls `run` once, after the last reply.
 * @param {(run: Run) => unknown} run
 */
export function teardown(run) {
  add("teardown", [], run);
}

/** @param {Hook} hook @param {unknown[]} given */
async function resultOf({ name, run }, ...given) {
  const result = await run(...given);
  if (String(result?.[Symbol.toStringTag]).endsWith("Generator")) throw new TypeError(`${name} yields, so its body would never run`);
  return result;
}

/** @param {Hook} hook @param {Call} call */
async function callBefore(hook, call) {
  const request = new Request(call.operation, call.request);
  await resultOf(hook, request);
  const { method, url, headers, body } = request;
  if (skipped.has(request)) return { skip: true };
  return { request: { method, url, headers: { ...headersOf(headers) }, body: body.toString("base64") } };
}

/** @param {Hook} hook @param {Call} call */
async function callCheck(hook, call) {
  try {
    const result = await resultOf(hook, new Request(call.operation, call.request), new Reply(call.reply));
    return result === false ? { failure: "it returned false" } : {};
  } catch (failure) {
    if (!(failure instanceof Error && failure.name === "AssertionError")) throw failure;
    const [, file, line] = failure.stack?.match(/^ +at .*?file:(.*):(\d+):\d+\)?$/m) ?? [];
    return { failure: failure.message, where: file && `${basename(file)}, line ${line}` };
  }
}

/** @param {Hook} hook @param {Call} call */
async function callOnce(hook, call) {
  const values = await resultOf(hook, { url: call.url });
  if (hook.kind === "teardown" || values === undefined) return {};
  if (values?.constructor !== Object) throw new TypeError(`${hook.name} must return an object of values by their place, or nothing`);
  return { values };
}

/** The stack, without this module's frames. @param {unknown} error */
function trouble(error) {
  const lines = inspect(error).split("\n");
  return { error: lines.filter((line) => !/^ +at .*(data:text|node:internal)/.test(line)).join("\n") };
}

/** Lets any file import this module by its name. */
function beImportable() {
  const answer = { url: import.meta.url, shortCircuit: true };
  if ("registerHooks" in modules) {
    modules.registerHooks({ resolve: (name, context, next) => (name === "restest_hooks" ? answer : next(name, context)) });
  } else {
    const source = `export const resolve = (name, context, next) => name === "restest_hooks" ? ${JSON.stringify(answer)} : next(name, context);`;
    /** @type {typeof import("node:module")} */ (modules).register(`data:text/javascript,${encodeURIComponent(source)}`);
  }
}

/** @param {string} path */
async function introduce(path) {
  beImportable();
  try {
    await import(pathToFileURL(resolve(path)).href);
  } catch (error) {
    // The error of an import does not say where a syntax error is.
    const checked = error instanceof SyntaxError && spawnSync(process.execPath, ["--check", path], { encoding: "utf8" });
    if (checked && checked.status) return { error: checked.stderr.split("\n    at ")[0] };
    throw error;
  }
  return { protocol: 1, hooks };
}

/** @param {() => Promise<object>} work */
async function answer(work) {
  const wellFormed = (/** @type {string} */ _, /** @type {unknown} */ value) =>
    typeof value === "string" ? Buffer.from(value).toString() : value;
  const line = await work()
    .then((result) => JSON.stringify(result, wellFormed))
    .catch((error) => JSON.stringify(trouble(error), wellFormed));
  for (let rest = Buffer.from(`${line}\n`); rest.length > 0; ) rest = rest.subarray(writeSync(4, rest));
}

/** Answers restest's calls, which come on descriptor 3, on descriptor 4. @param {string} path @private */
export async function _serve(path) {
  process.on("uncaughtException", (error) => {
    console.error(trouble(error).error);
    process.exit(1);
  });
  const calls = new Socket({ fd: 3, readable: true, writable: false });
  await answer(() => introduce(path));
  for await (const line of createInterface({ input: calls })) {
    /** @type {Call} */
    const call = JSON.parse(line);
    const hook = hooks[call.hook];
    await answer(() => (hook.kind === "before" ? callBefore : hook.kind === "check" ? callCheck : callOnce)(hook, call));
  }
  process.exit(0);
}
