import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { test } from 'node:test'
import { Refusal } from '../src/host.mjs'
import * as plugin from '../src/index.mjs'
import { Feed, listen } from '../src/server.mjs'

function scratch(t) {
  const directory = mkdtempSync(join(tmpdir(), 'companion-test-'))
  t.after(() => rmSync(directory, { recursive: true }))
  return directory
}

async function serve(t, handle, directory = join(scratch(t), 'hosts')) {
  const close = listen(directory, handle, assert.ifError)
  t.after(close)
  await new Promise(setImmediate)
  const file = join(directory, `${process.pid}.json`)
  const { socket: address, secret } = JSON.parse(readFileSync(file, 'utf8'))
  const send = (bytes) =>
    new Promise((resolve) => {
      let answer = ''
      const socket = connect(address).setEncoding('utf8')
      socket.on('data', (text) => (answer += text)).on('error', () => {})
      socket.on('close', () => resolve(answer)).write(bytes)
    })
  const call = async (request) => JSON.parse(await send(`${JSON.stringify({ ...request, secret })}\n`))
  return { close, directory, file, address, secret, send, call }
}

/** Runs the plugin in a process of its own, which then has nothing to do but `ending`. */
function runHost(home, ending) {
  const script = `
    import { readFileSync } from 'node:fs'
    import { join } from 'node:path'
    import { apply } from ${JSON.stringify(import.meta.resolve('../src/index.mjs'))}
    const home = (...parts) => join(process.argv[1], ...parts)
    const ctx = { inject: (_, ready) => ready(ctx), effect: (start) => start(), get: () => home }
    apply(ctx)
    await new Promise(setImmediate)
    const record = readFileSync(home('moorage-companion', 'hosts', process.pid + '.json'))
    process.stdout.write(record, () => { ${ending} })`
  return JSON.parse(
    spawnSync(process.execPath, ['--input-type=module', '--eval', script, home], { timeout: 60_000 }).stdout,
  )
}

test('a request gets one line, whatever its handler does', async (t) => {
  const outcomes = {
    echo: ({ text }) => text,
    nothing: () => {},
    busy: () => Promise.reject(new Refusal('busy', 'at work')),
    broken: () => Promise.reject(Object.assign(new Error('no file'), { code: 'ENOENT' })),
    unprintable: () => 1n,
  }
  const { call } = await serve(t, (request) => outcomes[request.op](request))
  const text = '你好\n'.repeat(500_000)
  assert.deepEqual(await call({ op: 'echo', text }), { ok: true, value: text })
  assert.deepEqual(await call({ op: 'nothing' }), { ok: true, value: null })
  assert.deepEqual(await call({ op: 'busy' }), { ok: false, code: 'busy', message: 'at work' })
  assert.deepEqual(await call({ op: 'broken' }), { ok: false, code: 'failed', message: 'no file' })
  assert.equal((await call({ op: 'unprintable' })).code, 'failed')
})

test('a request without the secret, or too large, gets nothing', async (t) => {
  const handle = t.mock.fn()
  const { send, call, secret } = await serve(t, handle)
  const oversized = JSON.stringify({ secret, text: 'x'.repeat(64 << 20) })
  for (const line of ['', 'null', 'not JSON', '{}', '{"secret":1}', `{"secret":"${secret.slice(1)}"}`, oversized]) {
    assert.equal(await send(`${line}\n`), '')
  }
  assert.equal(handle.mock.callCount(), 0)
  assert.ok((await call({})).ok)
})

test('a feed pushes until its caller leaves, stops reading, or the plugin is unloaded', async (t) => {
  let feed
  const start = (push) => {
    push('first', 1)
    let end
    feed = { push, ended: new Promise((resolve) => (end = resolve)) }
    return end
  }
  const { address, secret, close } = await serve(t, () => new Feed(start))
  const flood = (socket) => {
    socket.pause()
    for (let n = 0; n < 66; n += 1) feed.push('large', 'x'.repeat(1 << 20))
  }
  // Nothing of the server keeps a process alive.
  const alive = setInterval(() => {}, 1000)
  t.after(() => clearInterval(alive))
  for (const end of [(socket) => socket.destroy(), flood, close]) {
    const socket = connect(address)
    t.after(() => socket.destroy())
    const lines = createInterface(socket)
    socket.write(`${JSON.stringify({ secret })}\n`)
    assert.deepEqual(await once(lines, 'line'), ['{"event":"first","value":1}'])
    feed.push('second', 2)
    assert.deepEqual(await once(lines, 'line'), ['{"event":"second","value":2}'])
    end(socket)
    await feed.ended
  }
})

test('a silent caller is dropped', async (t) => {
  const { send } = await serve(t, t.mock.fn())
  assert.equal(await send('{'), '')
})

test(
  'only the owner can find or reach it',
  { skip: process.platform === 'win32' && 'Windows has no modes' },
  async (t) => {
    const { directory, file, address } = await serve(t, t.mock.fn())
    assert.deepEqual(
      [directory, file, dirname(address)].map((path) => statSync(path).mode & 0o777),
      [0o700, 0o600, 0o700],
    )
  },
)

test('unloading an old version leaves the new one reachable', async (t) => {
  const old = await serve(t, t.mock.fn())
  const next = await serve(t, t.mock.fn(), old.directory)
  old.close()
  assert.deepEqual([old.address, next.file].map(existsSync), [false, true])
  next.close()
  assert.deepEqual([next.address, next.file].map(existsSync), [false, false])
})

test('a host exits by itself and cleans up, also after one that was killed', (t) => {
  const home = scratch(t)
  const hosts = join(home, 'moorage-companion', 'hosts')
  const killed = runHost(home, 'process.kill(process.pid, "SIGKILL")')
  assert.deepEqual(readdirSync(hosts), [`${killed.pid}.json`])
  writeFileSync(join(hosts, `${process.pid}.json`), '{}')
  const finished = runHost(home, '')
  assert.deepEqual(readdirSync(hosts), [`${process.pid}.json`])
  assert.deepEqual([killed.socket, finished.socket].map(existsSync), [false, false])
})

test('the plugin asks DSH for nothing, and keeps its errors to itself', (t) => {
  assert.deepEqual(Object.keys(plugin), ['apply', 'name'])
  const notAFolder = join(scratch(t), 'file')
  writeFileSync(notAFolder, '')
  const logger = { warn: t.mock.fn() }
  const scope = { effect: (start) => start(), get: () => () => notAFolder }
  plugin.apply({ logger })
  plugin.apply({ logger, inject: (_, ready) => ready({}) })
  plugin.apply({ logger, inject: (_, ready) => ready(scope) })
  assert.equal(logger.warn.mock.callCount(), 3)
})
