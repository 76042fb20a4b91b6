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

class Workspace {
  constructor(id, record) {
    Object.assign(this, { id, record })
  }
  get path() {
    return this.record.path
  }
  get title() {
    return this.record.title
  }
}

class Registry {
  entities = new Map()
  constructor(dsh, workspaces) {
    Object.assign(this, { dsh, workspaces })
    this.rebuildEntities()
  }
  get archivedSessionIds() {
    return this.dsh.state.archivedSessionIds
  }
  get = (id) => this.entities.get(id)
  list = () => this.dsh.state.workspaceIds.map(this.get)
  enqueueOperation = (operation) => operation()
  requireTable = () => this.workspaces
  requireState = () => this.dsh.state
  setState = async (state) => (this.dsh.state = state)
  indexHeader = async (header) => this.dsh.indexed.push(header.id)
  rebuildEntities() {
    this.entities.clear()
    for (const id of this.requireState().workspaceIds) {
      this.entities.set(id, new Workspace(id, this.requireTable().get(id)))
    }
  }
  async insertBefore(id, before) {
    const others = this.dsh.state.workspaceIds.filter((other) => other !== id)
    const workspaceIds = others.toSpliced(before === undefined ? others.length : others.indexOf(before), 0, id)
    await this.setState({ ...this.dsh.state, workspaceIds })
  }
  async delete(id) {
    await this.setState({ ...this.dsh.state, workspaceIds: this.dsh.state.workspaceIds.filter((other) => other !== id) })
    this.entities.delete(id)
    await this.workspaces.delete(id)
  }
}

export function fakeDsh() {
  const agents = new Map()
  const cleanups = []
  const listeners = new Set()
  const dsh = { heard: [], writes: [], indexed: [], jobs: [], listings: 0, reconnects: 0, cache: table({}) }
  const records = { a: { path: '/a', sessionIds: ['a1', 'hidden', 'a2'] }, b: { path: '/b', sessionIds: ['b1'] } }
  const workspaces = table(records, () => dsh.writes.push(dsh.members()))
  dsh.members = () => Object.fromEntries([...workspaces.records].map(([id, record]) => [id, record.sessionIds]))
  dsh.state = { workspaceIds: ['a', 'b'], archivedSessionIds: [], pinnedSessionIds: [] }
  dsh.stored = [{ id: 'a1' }, { id: 'a2' }, { id: 'b1' }]

  dsh.services = {
    workspaceRegistry: new Registry(dsh, workspaces),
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
    webServer: { port: 3080, upgradedSockets: [{ cork: () => {}, destroy: () => (dsh.reconnects += 1) }] },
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
