// The private socket, and the file that tells Moorage where it is.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto'
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { Refusal } from './host.mjs'

/** @typedef {(request: import('./host.mjs').Service) => Promise<unknown>} Handler */

const PREFIX = 'moorage-'
const IDLE_MS = 10_000
const MAX_BYTES = 64 << 20
const MAX_CONNECTIONS = 32
/** A longer path does not fit a socket address on macOS. */
const MAX_TMPDIR_BYTES = 80

/** What a handler returns to keep the connection, and push events over it in place of an answer. */
export class Feed {
  /** @param {(push: import('./pushes.mjs').Push) => () => void} start Returns how to end it. */
  constructor(start) {
    this.start = start
  }
}

/**
 * For cleaning up, where a failure must not reach DSH.
 * @param {() => void} act
 */
function quietly(act) {
  try {
    act()
  } catch {
    // The next host sweeps what is left.
  }
}

function newAddress() {
  if (process.platform === 'win32') return `\\\\.\\pipe\\${PREFIX}${randomBytes(16).toString('hex')}`
  const parent = Buffer.byteLength(tmpdir()) <= MAX_TMPDIR_BYTES ? tmpdir() : '/tmp'
  return join(mkdtempSync(join(parent, PREFIX)), 'socket')
}

/** @param {string} address */
function removeAddress(address) {
  if (basename(address) !== 'socket' || !basename(dirname(address)).startsWith(PREFIX)) return
  rmSync(address, { force: true })
  rmdirSync(dirname(address))
}

/** @param {number} pid */
function isAlive(pid) {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code !== 'ESRCH'
  }
}

/**
 * Removes what killed hosts have left.
 * @param {string} directory
 */
function sweep(directory) {
  for (const name of readdirSync(directory)) {
    const pid = /^(\d+)\.json/.exec(name)?.[1]
    if (!pid || isAlive(Number(pid))) continue
    quietly(() => removeAddress(JSON.parse(readFileSync(join(directory, name), 'utf8')).socket))
    quietly(() => rmSync(join(directory, name)))
  }
}

/**
 * @param {Buffer} line
 * @param {string} secret
 * @returns {object | undefined} The request, if it holds the secret.
 */
function admit(line, secret) {
  /** @param {string} text */
  const digest = (text) => createHash('sha256').update(text).digest()
  try {
    const request = JSON.parse(line.toString())
    return timingSafeEqual(digest(request.secret), digest(secret)) ? request : undefined
  } catch {
    return undefined
  }
}

/**
 * Pushes until the caller leaves or the plugin is unloaded.
 * @param {import('node:net').Socket} socket
 * @param {Feed} feed
 * @param {AbortSignal} unloaded
 */
function keep(socket, feed, unloaded) {
  const close = () => void socket.destroy()
  if (unloaded.aborted || !socket.readable) return close()
  const end = feed.start((event, value) => {
    // A caller that has stopped reading must not fill DSH's memory.
    if (socket.writableLength > MAX_BYTES) close()
    else socket.write(`${JSON.stringify({ event, value })}\n`)
  })
  unloaded.addEventListener('abort', close)
  socket.on('end', close).on('close', () => {
    unloaded.removeEventListener('abort', close)
    quietly(end)
  })
}

/**
 * @param {Handler} handle
 * @param {object} request
 * @returns {Promise<string | Feed>}
 */
async function answer(handle, request) {
  try {
    const value = (await handle(request)) ?? null
    return value instanceof Feed ? value : JSON.stringify({ ok: true, value })
  } catch (error) {
    const code = error instanceof Refusal ? error.code : 'failed'
    return JSON.stringify({ ok: false, code, message: error instanceof Error ? error.message : 'unknown error' })
  }
}

/**
 * Reads one line and answers it.
 * @param {import('node:net').Socket} socket
 * @param {string} secret
 * @param {Handler} handle
 * @param {AbortSignal} unloaded
 */
function converse(socket, secret, handle, unloaded) {
  /** @type {Buffer[]} */
  const chunks = []
  let size = 0
  const close = () => void socket.destroy()
  socket.unref().setTimeout(IDLE_MS).on('timeout', close).on('error', close).on('end', close)
  socket.on('data', function receive(/** @type {Buffer} */ chunk) {
    const end = chunk.indexOf('\n')
    chunks.push(end < 0 ? chunk : chunk.subarray(0, end))
    size += end < 0 ? chunk.length : end
    if (size > MAX_BYTES) return close()
    if (end < 0) return
    socket.off('data', receive).off('end', close).setTimeout(0)
    const request = admit(Buffer.concat(chunks), secret)
    if (!request) return close()
    answer(handle, request)
      .then((reply) => {
        if (reply instanceof Feed) keep(socket, reply, unloaded)
        else socket.setTimeout(IDLE_MS).end(`${reply}\n`)
      })
      .catch(close)
  })
}

/**
 * Serves until the returned function is called or the process exits. It never keeps the process alive.
 * @param {string} directory Where each host announces itself.
 * @param {Handler} handle
 * @param {(error: unknown) => void} warn
 */
export function listen(directory, handle, warn) {
  mkdirSync(directory, { recursive: true, mode: 0o700 })
  sweep(directory)
  const file = join(directory, `${process.pid}.json`)
  const secret = randomBytes(32).toString('hex')
  const address = newAddress()
  const record = JSON.stringify({ protocol: 1, pid: process.pid, socket: address, secret })
  const unloading = new AbortController()
  const server = createServer({ allowHalfOpen: true }, (socket) => converse(socket, secret, handle, unloading.signal))

  function close() {
    process.off('exit', close)
    // During an upgrade the file may already be the next version's.
    quietly(() => readFileSync(file, 'utf8') === record && rmSync(file))
    server.close()
    quietly(() => removeAddress(address))
    unloading.abort()
  }

  process.on('exit', close)
  server.maxConnections = MAX_CONNECTIONS
  server.unref().on('error', warn)
  server.listen(address, () => {
    try {
      writeFileSync(`${file}.new`, record, { mode: 0o600 })
      renameSync(`${file}.new`, file)
    } catch (error) {
      warn(error)
    }
  })
  return close
}
