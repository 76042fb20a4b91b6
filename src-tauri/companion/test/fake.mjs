// A DSH small enough to read: the services that the companion uses, in memory.
import { Host } from '../src/host.mjs'
import { operations } from '../src/operations.mjs'

function table(entries, written = () => {}) {
  const records = new Map(Object.entries(entries))
  return {
    records,
    get: (key) => records.get(key),
    put: async (key, value) => records.set(key, value),
    delete: async (key) => records.delete(key),
    async update(key, change) {
      records.set(key, change(records.get(key)))
      written()
      return records.get(key)
    },
  }
}

export function fakeDsh() {
  const agents = new Map()
  const cleanups = []
  const listeners = new Set()
  const dsh = { heard: [], writes: [], indexed: [], jobs: [], listings: 0, reconnects: 0, cache: table({}) }
  const workspaces = table({ a: { sessionIds: ['a1', 'hidden', 'a2'] }, b: { sessionIds: ['b1'] } }, () =>
    dsh.writes.push(dsh.members()),
  )
  dsh.members = () => Object.fromEntries([...workspaces.records].map(([id, record]) => [id, record.sessionIds]))
  dsh.state = { archivedSessionIds: [], pinnedSessionIds: [] }
  dsh.stored = [{ id: 'a1' }, { id: 'a2' }, { id: 'b1' }]

  dsh.services = {
    workspaceRegistry: {
      get archivedSessionIds() {
        return dsh.state.archivedSessionIds
      },
      list: () => [{ id: 'a' }, { id: 'b' }],
      enqueueOperation: (operation) => operation(),
      requireTable: () => workspaces,
      requireState: () => dsh.state,
      setState: async (state) => (dsh.state = state),
      indexHeader: async (header) => dsh.indexed.push(header.id),
    },
    sessionPersistence: {
      async list() {
        dsh.listings += 1
        return dsh.stored.map((header) => ({ header }))
      },
    },
    sessions: {
      get: (id) => agents.get(id)?.session,
      list: () => [...agents.values()].map((agent) => agent.session),
      flush: async () => {},
    },
    agents: { get: (id) => agents.get(id) },
    jobs: {
      list: (caller) => dsh.jobs.filter((job) => (job.ownerSession ? caller?.session : typeof caller === 'string')),
      kill: (id) => (dsh.jobs.find((job) => job.id === id).status = 'stopping'),
      wait: async (id) => (dsh.jobs.find((job) => job.id === id).status = 'killed'),
    },
    storageDomain: { get: (name) => (name === 'session_projcache' ? { table: () => dsh.cache } : undefined) },
    sessionTitle: {
      get: (session) => session.events.findLast(({ type }) => type === 'session/title')?.data,
      rename: (session, title) =>
        session.events.push({ type: 'session/title', data: { title, source: { kind: 'user' } } }),
    },
    typert: { lookups: { get: () => ({ resolve: async (id) => agents.get(id) ?? dsh.load(id) }) } },
    sessionController: {
      list: async () => ({
        items: dsh.stored.map(({ id, cwd }) => ({ sessionId: id, cwd, projections: { values: { title: id } } })),
      }),
    },
    webServer: { port: 3080, upgradedSockets: [{ destroy: () => (dsh.reconnects += 1) }] },
    agentPresets: { list: async () => [{ id: 'standard' }, { id: 'mine', name: 'Mine', broken: 'no such package' }] },
  }

  dsh.ctx = {
    get: (name) => dsh.services[name],
    inject: () => {},
    reflect: { store: {} },
    fiber: { _disposables: [] },
    registry: { values: () => [{ fibers: [{ _disposables: cleanups }] }] },
    on(event, hear) {
      const listener = { event, hear }
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
    emit(event, ...args) {
      for (const each of listeners) if (each.event === 'internal/dispatch') each.hear('emit', event, args)
      for (const each of listeners) if (each.event === event) each.hear(...args)
      dsh.heard.push(`${event} ${args[0].sessionId ?? args[0]}`)
    },
  }

  dsh.listeners = listeners

  dsh.load = (id, header = {}) => {
    const agent = {
      status: 'idle',
      inbox: { nextTurn: [], nextStep: [] },
      session: { id, header: { id, ...header }, events: [] },
      followup: (message) => agent.session.events.push({ type: 'agent/inbox/spliced', data: { inserted: [message] } }),
      cancel: (cause, options) => (agent.cancelled = { ...cause, ...options }),
      async whenIdle() {
        await new Promise(setImmediate)
        if (agent.cancelled) agent.status = 'idle'
      },
    }
    async function unload() {
      cleanups.splice(cleanups.indexOf(unload), 1)
      agents.delete(id)
      dsh.ctx.emit('api-session/removed', id)
    }
    unload[Symbol.for('cordis.effect')] = { label: `agentLoop.lifecycle(${id})` }
    cleanups.push(unload)
    agents.set(id, agent)
    return agent
  }

  const handle = operations(new Host(dsh.ctx))
  dsh.call = (op, fields) => handle({ op, ...fields })
  dsh.edit = (...edits) => dsh.call('edit', { edits })
  return dsh
}
