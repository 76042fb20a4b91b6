import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fakeDsh } from './fake.mjs'

const place = (id, workspace, before = null) => ({ kind: 'place', id, workspace, before })
const archive = (id, archived = true) => ({ kind: 'archive', id, archived })
const pin = (id, before = null) => ({ kind: 'pin', id, pinned: true, before })
const announce = (id, present = true) => ({ kind: 'announce', id, present })
const childOf = (parentSession) => ({ origin: 'subagent', parentSession })
const marks = ({ state: { archivedSessionIds, pinnedSessionIds } }) => ({ archivedSessionIds, pinnedSessionIds })
const holds = async (dsh, id) => (await dsh.call('status')).loaded.find((each) => each.id === id).holds

test('a missing internal drops only its own capability', async () => {
  const all = (await fakeDsh().call('status')).capabilities
  const losses = {
    place: (dsh) => delete dsh.services.workspaceRegistry.indexHeader,
    workspace: (dsh) => delete dsh.services.workspaceRegistry.entities,
    arrange: (dsh) => (dsh.services.workspaceRegistry.insertBefore = undefined),
    pin: (dsh) => delete dsh.state.pinnedSessionIds,
    release: (dsh) => delete dsh.ctx.fiber._disposables,
    prompt: (dsh) => delete dsh.services.typert,
    rename: (dsh) => delete dsh.services.sessionTitle,
    record: (dsh) => delete dsh.services.storageDomain,
    presets: (dsh) => delete dsh.services.agentPresets,
  }
  for (const [lost, lose] of Object.entries(losses)) {
    const dsh = fakeDsh()
    lose(dsh)
    assert.deepEqual((await dsh.call('status')).capabilities, all.toSpliced(all.indexOf(lost), 1))
    await assert.rejects(dsh.call(lost), { code: 'unsupported' })
    await assert.rejects(dsh.edit(archive('a1'), { kind: lost, id: 'a1' }), { code: 'unsupported' })
    assert.deepEqual(dsh.state.archivedSessionIds, [])
  }
})

test('status answers in a host with no service at all', async () => {
  const dsh = fakeDsh()
  dsh.services = {}
  const capabilities = ['status', 'watch', 'terminals', 'holds', 'edit']
  const nothing = { loaded: [], requests: null, watched: null, domains: [], url: null }
  assert.deepEqual(await dsh.call('status'), { ...nothing, capabilities })
})

test('the address of the page is the one that DSH advertises', async () => {
  const dsh = fakeDsh()
  dsh.services.webServer = { port: 4000 }
  assert.equal((await dsh.call('status')).url, 'http://127.0.0.1:4000/')
  dsh.services.webApp = { getAdvertisedUrl: () => 'https://dsh.example/ui/' }
  dsh.services.connection = { authenticatedUrl: (url) => `${url}?token=t` }
  assert.equal((await dsh.call('status')).url, 'https://dsh.example/ui/?token=t')
})

test('an id is never in two workspaces, and hidden ids keep their places', async () => {
  const dsh = fakeDsh()
  const edits = [place('b1', 'a', 'hidden'), place('a1', 'b'), place('new', 'a', 'hidden'), place('a2', null)]
  await dsh.edit(...edits)
  assert.deepEqual(dsh.members(), { a: ['b1', 'new', 'hidden'], b: ['a1'] })
  for (const { a, b } of dsh.writes) assert.ok(!a.some((id) => b.includes(id)))
  assert.deepEqual(dsh.indexed, ['a1', 'a2', 'b1'])

  dsh.writes = []
  await dsh.edit(...edits)
  assert.deepEqual(dsh.writes, [])
  await assert.rejects(dsh.edit(place('a1', 'gone')), /no workspace gone/)
  assert.deepEqual(dsh.members().b, ['a1'])
})

test('a thousand moves read the headers once and write each workspace at most twice', async () => {
  const dsh = fakeDsh()
  const ids = Array.from({ length: 1000 }, (_, n) => `s${n}`)
  await dsh.edit(...ids.map((id) => place(id, 'b', 'b1')), place('a1', 'b'))
  assert.deepEqual(dsh.members().b, [...ids, 'b1', 'a1'])
  assert.deepEqual([dsh.listings, dsh.writes.length], [1, 2])
})

test('pins keep their order, and archiving drops one', async () => {
  const dsh = fakeDsh()
  await dsh.edit(pin('a1'), pin('a2', 'a1'), pin('b1'), archive('a1'), archive('a1'), archive('gone'))
  assert.deepEqual(marks(dsh), { archivedSessionIds: ['a1', 'gone'], pinnedSessionIds: ['a2', 'b1'] })
  await dsh.edit(pin('a1', 'b1'), archive('a1', false), { kind: 'pin', id: 'a2', pinned: false })
  assert.deepEqual(marks(dsh), { archivedSessionIds: ['gone'], pinnedSessionIds: ['a1', 'b1'] })
})

test('the archive keeps the order that it is given, and an edit without one moves nothing', async () => {
  const dsh = fakeDsh()
  const at = (id, before) => ({ ...archive(id), before })
  await dsh.edit(at('c', null), at('a', 'c'), at('b', 'c'), at('d', 'gone'))
  assert.deepEqual(dsh.state.archivedSessionIds, ['a', 'b', 'c', 'd'])
  await dsh.edit(archive('a'), at('b', 'b'), at('d', 'a'), at('c', null), archive('e'))
  assert.deepEqual(dsh.state.archivedSessionIds, ['d', 'a', 'b', 'c', 'e'])
})

test('a batch of places ends as its edits would one by one, whatever their order', async () => {
  let seed = 1
  const pick = (choices) => choices[(seed = (seed * 48271) % 2147483647) % choices.length]
  const ids = ['a1', 'hidden', 'a2', 'b1', 'new']
  for (let round = 0; round < 500; round += 1) {
    const dsh = fakeDsh()
    const lists = structuredClone(dsh.members())
    const edits = Array.from({ length: 1 + (round % 8) }, () =>
      place(pick(ids), pick(['a', 'b', null]), pick([...ids, null])),
    )
    for (const { id, workspace, before } of edits) {
      if (id === before && lists[workspace]?.includes(id)) continue
      for (const name of ['a', 'b']) lists[name] = lists[name].filter((other) => other !== id)
      const list = lists[workspace] ?? []
      list.splice(list.includes(before) ? list.indexOf(before) : list.length, 0, id)
    }
    await dsh.edit(...edits)
    assert.deepEqual(dsh.members(), lists, JSON.stringify(edits))
    for (const { a, b } of dsh.writes) assert.ok(!a.some((id) => b.includes(id)))
  }
})

test('a conversation that DSH starts in the middle of a move keeps its place', async () => {
  const dsh = fakeDsh()
  const { workspaceRegistry } = dsh.services
  workspaceRegistry.indexHeader = () =>
    workspaceRegistry.requireTable().update('b', ({ sessionIds }) => ({ sessionIds: ['fresh', ...sessionIds] }))
  await dsh.edit(place('a1', 'b', 'b1'))
  assert.deepEqual(dsh.members(), { a: ['hidden', 'a2'], b: ['fresh', 'a1', 'b1'] })
})

test('thirty thousand edits of each kind go in one batch', async () => {
  const dsh = fakeDsh()
  const ids = Array.from({ length: 30_000 }, (_, n) => `s${n}`)
  const lastFirst = (edit) => ids.map((id, n) => edit(id, ids[n + 1] ?? null)).reverse()
  await dsh.call('edit', { edits: [...lastFirst((id, before) => place(id, 'b', before)), ...lastFirst(pin)] })
  assert.deepEqual([dsh.members().b, dsh.state.pinnedSessionIds], [['b1', ...ids], ids])
  await dsh.call('edit', { edits: lastFirst((id, before) => ({ ...archive(id), before })) })
  assert.deepEqual(marks(dsh), { archivedSessionIds: ids, pinnedSessionIds: [] })
})

test('only a well-formed record of a known domain is stored', async () => {
  const dsh = fakeDsh()
  const put = (record, domain = 'session_projcache') => dsh.edit({ kind: 'record', domain, id: 'a1', record })
  const record = { identity: { createdAt: 1 }, rows: { title: { ver: 1, seq: 3, val: null } } }
  await put(record)
  await assert.rejects(put({ version: 7, record }), /not a record/)
  await assert.rejects(put({ ...record, rows: { title: 'Bare' } }), /not a record/)
  await assert.rejects(put(record, 'message_feedback'), { code: 'unsupported' })
  assert.deepEqual(dsh.cache.get('a1'), record)
  await put(null)
  assert.equal(dsh.cache.records.size, 0)
})

const WORK = {
  'a turn': ['turn', (agent) => (agent.status = 'running')],
  'a compaction': ['turn', (agent) => (agent.phase = { kind: 'maintenance' })],
  'a queued prompt': ['prompt', (agent) => agent.inbox.nextTurn.push({})],
  'a steering message': ['prompt', (agent) => agent.inbox.nextStep.push({})],
  'a job': ['job', (_, dsh) => dsh.jobs.push({ owner: 'a1', status: 'running' })],
  'a job of 0.1.x': ['job', (_, dsh) => dsh.jobs.push({ ownerSession: 'a1', status: 'stopping' })],
  'a subagent': ['turn', (_, dsh) => (dsh.load('child', childOf('a1')).status = 'running')],
  'a prompt for a subagent': ['prompt', (_, dsh) => dsh.load('child', childOf('a1')).inbox.nextTurn.push({})],
}
for (const [work, [hold, begin]] of Object.entries(WORK)) {
  test(`${work} keeps a conversation loaded and out of the archive, and the status says so`, async () => {
    const dsh = fakeDsh()
    dsh.load('a2')
    begin(dsh.load('a1'), dsh)
    assert.deepEqual([await holds(dsh, 'a1'), await holds(dsh, 'a2')], [[hold], []])
    const kept = await dsh.call('release', { ids: ['a1', 'a2', 'cold'], endTerminals: true })
    assert.deepEqual(kept, { busy: ['a1'], terminals: [] })
    await assert.rejects(dsh.edit(archive('a1')), { code: 'busy' })
  })
}

test('the jobs of a conversation and its subagents are ended, unless it is held anyway', async () => {
  const dsh = fakeDsh()
  for (const [id, header] of [['a1'], ['child', childOf('a1')], ['other']]) dsh.load(id, header)
  dsh.load('running').status = 'running'
  dsh.load('queued').inbox.nextTurn.push({})
  dsh.jobs = ['a1', 'child', 'other', 'running', 'queued'].map((id) => ({ id, owner: id, status: 'running' }))
  await dsh.call('endJobs', { ids: ['a1', 'running', 'queued', 'cold'] })
  assert.deepEqual(
    dsh.jobs.filter(({ status }) => status === 'killed').map(({ id }) => id),
    ['a1', 'child'],
  )
})

test("the model's shell keeps a conversation loaded, unless it has exited or may be ended", async () => {
  const dsh = fakeDsh()
  const kinds = new Map([
    [dsh.load('a1'), 'running'],
    [dsh.load('a2'), 'exited'],
  ])
  const value = { list: (agent) => [{ status: { kind: kinds.get(agent) } }] }
  dsh.ctx.reflect.store[Symbol('terminals')] = { name: 'terminals', value }
  assert.deepEqual([await holds(dsh, 'a1'), await holds(dsh, 'a2')], [['shell'], []])
  await dsh.edit(archive('a1'))
  assert.deepEqual((await dsh.call('release', { ids: ['a1', 'a2'] })).busy, ['a1'])
  delete value.list
  assert.deepEqual(await holds(dsh, 'a1'), ['shell'])
  assert.deepEqual((await dsh.call('release', { ids: ['a1'], endTerminals: true })).busy, [])
})

test('a prompt that arrives while the log is flushed is not dropped', async () => {
  const dsh = fakeDsh()
  const agent = dsh.load('a1')
  dsh.services.sessions.flush = async () => agent.inbox.nextTurn.push({})
  assert.deepEqual(await dsh.call('release', { ids: ['a1'] }), { busy: ['a1'], terminals: [] })
})

test('a running terminal keeps a conversation and its parent loaded, unless it may be ended', async () => {
  const dsh = fakeDsh()
  const states = { a1: [], child: ['exited', 'running'], a2: ['exited', 'failed'] }
  dsh.services.terminalController = { list: (id) => states[id].map((state) => ({ state })) }
  for (const [id, header] of [['a1'], ['child', childOf('a1')], ['a2']]) dsh.load(id, header)
  const { loaded } = await dsh.call('status')
  assert.deepEqual(
    loaded.map(({ terminal }) => terminal),
    [false, true, false],
  )
  const ids = ['child', 'a1', 'a2']
  for (const endTerminals of [undefined, false, 'no']) {
    assert.deepEqual(await dsh.call('release', { ids, endTerminals }), { busy: ['child', 'a1'], terminals: ['child'] })
  }
  assert.deepEqual(await dsh.call('release', { ids, endTerminals: true }), { busy: [], terminals: [] })
})

test('a terminal counts if it opens while the log is flushed, or if terminals cannot be listed', async () => {
  for (const terminalController of [{ list: () => [{ state: 'running' }] }, {}]) {
    const dsh = fakeDsh()
    dsh.load('a1')
    dsh.services.sessions.flush = async () => Object.assign(dsh.services, { terminalController })
    assert.deepEqual(await dsh.call('release', { ids: ['a1'] }), { busy: ['a1'], terminals: ['a1'] })
  }
})

test('leave to end terminals is no leave to cut a turn short', async () => {
  const dsh = fakeDsh()
  dsh.load('a1').status = 'running'
  assert.deepEqual(await dsh.call('release', { ids: ['a1'], endTerminals: true }), { busy: ['a1'], terminals: [] })
})

test('a parent is unloaded after its subagents, whatever its forks and finished jobs do', async () => {
  const dsh = fakeDsh()
  const parent = dsh.load('a1')
  dsh.load('child', childOf('a1'))
  dsh.load('fork', { parentSession: 'a1' }).status = 'running'
  dsh.jobs.push({ owner: 'a1', status: 'completed' }, { status: 'running' })
  assert.deepEqual(await dsh.call('release', { ids: ['a1'] }), { busy: ['a1'], terminals: [] })
  parent.status = 'running'
  assert.deepEqual(await holds(dsh, 'child'), ['parent'])
  assert.deepEqual(await dsh.call('release', { ids: ['child', 'a1'] }), { busy: ['child', 'a1'], terminals: [] })
  parent.status = 'idle'
  assert.deepEqual(await dsh.call('release', { ids: ['child', 'a1'] }), { busy: [], terminals: [] })
})

test('stop ends the turn and those of its subagents, and keeps queued prompts', async () => {
  const dsh = fakeDsh()
  const agents = [dsh.load('a1'), dsh.load('child', childOf('a1'))]
  for (const agent of agents) agent.status = 'running'
  await dsh.call('stop', { id: 'a1' })
  await dsh.call('stop', { id: 'cold' })
  assert.deepEqual(
    agents.map(({ status, cancelled }) => ({ status, ...cancelled })),
    ['user', 'parent'].map((kind) => ({ status: 'idle', kind, keepInbox: true })),
  )
})

test('a prompt or a title that is sent twice is logged once', async () => {
  const dsh = fakeDsh()
  const prompt = { id: 'a1', requestId: 'r', content: [{ type: 'text', text: 'Hi' }] }
  const rename = { kind: 'rename', id: 'a1', title: 'New' }
  await assert.rejects(dsh.edit(rename), /not loaded/)
  await assert.rejects(dsh.call('prompt', { ...prompt, content: [] }), /needs/)
  await Promise.all([dsh.call('prompt', prompt), dsh.call('prompt', prompt), dsh.edit(rename, rename)])
  const [queued, ...rest] = dsh.services.sessions.get('a1').events
  assert.deepEqual(queued.data.inserted[0].source, { kind: 'user', rpcId: 'r' })
  assert.deepEqual(
    rest.map(({ data }) => data.title),
    ['New'],
  )
})

test('presets say whose they are and whether they work', async () => {
  assert.deepEqual(await fakeDsh().call('presets'), [
    { id: 'standard', name: 'standard', description: '', user: false, broken: false },
    { id: 'mine', name: 'Mine', description: '', user: true, broken: true },
  ])
})

test('pages get a fresh row for a cold conversation, and lose the row of a deleted one', async () => {
  const dsh = fakeDsh()
  await dsh.edit(announce('a1'), announce('gone', false))
  assert.deepEqual(dsh.heard, ['api-session/removed a1', 'api-session/added a1', 'api-session/removed gone'])
  assert.equal(dsh.reconnects, 0)
})

test('a row that DSH lists without a title gets the cached one', async (t) => {
  const dsh = fakeDsh()
  const emit = t.mock.method(dsh.ctx, 'emit')
  dsh.services.sessionController.list = async () => ({ items: [{ sessionId: 'fork' }] })
  dsh.cache.put('fork', { rows: { title: { seq: 9, val: 'Cached' } } })
  await dsh.edit(announce('fork'))
  assert.deepEqual(emit.mock.calls.at(-1).arguments[1].projections.values, { title: 'Cached' })
})

test('a page that may show an unloaded conversation keeps it, and reconnects if it is stale', async () => {
  const dsh = fakeDsh()
  dsh.services.sessionTitle.rename(dsh.load('a1').session, 'a1')
  await dsh.call('release', { ids: ['a1'] })
  await dsh.edit(announce('a1'))
  assert.equal(dsh.reconnects, 0)
  dsh.stored[0].cwd = '/elsewhere'
  await dsh.edit(announce('a1'))
  await dsh.edit(announce('a1'))
  assert.equal(dsh.reconnects, 1)
  assert.ok(!dsh.heard.includes('api-session/removed a1'))
  await dsh.edit(announce('a1', false))
  assert.equal(dsh.heard.at(-1), 'api-session/removed a1')
})

test('pages of 0.1.0 are held during an unloading, and reconnect even if nothing is announced', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const dsh = fakeDsh()
  const cork = (dsh.services.webServer.upgradedSockets[0].cork = t.mock.fn())
  delete dsh.services.sessionController
  dsh.load('a1')
  await dsh.call('release', { ids: ['a1'] })
  assert.deepEqual([cork.mock.callCount(), dsh.reconnects], [1, 0])
  t.mock.timers.runAll()
  assert.equal(dsh.reconnects, 1)

  const tell = t.mock.fn()
  dsh.services.sessionProjections = { listeners: [tell] }
  dsh.cache.put('a2', { rows: { title: { seq: 9, val: 'New' } } })
  await dsh.edit(announce('a2'), announce('gone', false))
  assert.deepEqual(
    tell.mock.calls.map((call) => call.arguments),
    [[{ id: 'a2' }, 'title', 'New', 9]],
  )
  assert.equal(dsh.reconnects, 2)
})
