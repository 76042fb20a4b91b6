// The protocol's operations, and which of them this DSH can do.
import { endJobs, prompt, queuedPrompts, release, rename, stop, wakeTasks } from './conversations.mjs'
import { Refusal } from './host.mjs'
import { isInPages, Link } from './link.mjs'
import { Pages } from './pages.mjs'
import { watchStatus } from './pushes.mjs'
import { DOMAINS, mark, place, store } from './records.mjs'
import { canAnswer, Requests } from './requests.mjs'
import { Feed } from './server.mjs'
import { arrange, putWorkspaces, removeWorkspaces } from './workspaces.mjs'

/** @typedef {import('./host.mjs').Host} Host */
/** @typedef {import('./host.mjs').Service} Service */

const SHIPPED_PRESETS = ['standard', 'ptc', 'minimal', 'cordis']
/** What keeps a conversation out of the archive, where it would go on out of sight. */
const WORK = ['turn', 'prompt', 'job']

/** @param {Host} host */
const ownsAgents = (host) => host.has('sessions', 'get', 'list', 'flush') && host.has('agents', 'get')
/** @param {Host} host */
const ownsMarks = (host) => host.has('workspaceRegistry', 'enqueueOperation', 'requireState', 'setState')

/** @type {Record<string, (host: Host) => unknown>} What each operation and each kind of edit needs. */
const NEEDS = {
  status: () => true,
  watch: (host) => host.ctx.on,
  release: (host) => ownsAgents(host) && host.ctx.fiber._disposables && host.ctx.registry.values,
  // Not operations. They tell this companion from earlier ones, which do not see all that unloading would end.
  terminals: () => true,
  holds: () => true,
  endJobs: (host) => ownsAgents(host) && host.has('jobs', 'list', 'kill', 'wait'),
  stop: ownsAgents,
  prompt: (host) => ownsAgents(host) && host.get('typert').lookups.get('agent').resolve,
  presets: (host) => host.has('agentPresets', 'list'),
  answer: canAnswer,
  open: isInPages,
  edit: () => true,
  workspace: (host) =>
    ownsMarks(host) &&
    host.has('workspaceRegistry', 'get', 'delete', 'requireTable', 'rebuildEntities') &&
    host.get('workspaceRegistry').entities.set,
  arrange: (host) => host.has('workspaceRegistry', 'get', 'insertBefore'),
  place: (host) =>
    host.has('workspaceRegistry', 'list', 'enqueueOperation', 'requireTable', 'indexHeader') &&
    host.has('sessionPersistence', 'list'),
  archive: ownsMarks,
  pin: (host) => ownsMarks(host) && host.get('workspaceRegistry').requireState().pinnedSessionIds,
  record: (host) => host.has('storageDomain', 'get'),
  rename: (host) => ownsAgents(host) && host.has('sessionTitle', 'rename', 'get'),
  announce: (host) => host.has('sessionController', 'list') || host.get('webServer').upgradedSockets,
}
const EDITS = ['workspace', 'arrange', 'place', 'archive', 'pin', 'record', 'rename', 'announce']

/**
 * @param {Host} host
 * @param {string} capability
 */
function can(host, capability) {
  try {
    return Object.hasOwn(NEEDS, capability) && Boolean(NEEDS[capability](host))
  } catch {
    return false
  }
}

/**
 * Where DSH itself says that its page is. Releases before 0.2 do not say, and always answer on loopback.
 * @param {Host} host
 */
function pageOf(host) {
  const port = host.get('webServer')?.port
  if (!port) return null
  return host.get('webApp')?.getAdvertisedUrl?.() ?? `http://127.0.0.1:${port}/`
}

/**
 * @param {Host} host
 * @param {Requests} requests
 * @param {Link} link
 */
async function status(host, requests, link) {
  // Without them Moorage goes by the logs.
  const waiting = can(host, 'answer') ? await requests.list().catch(() => null) : null
  const page = pageOf(host)
  const loaded = host.loaded()
  return {
    capabilities: Object.keys(NEEDS).filter((capability) => can(host, capability)),
    loaded: loaded.map(({ id }) => ({
      id,
      running: host.isRunning(id),
      terminal: host.hasTerminal(id),
      holds: host.holds(id, loaded),
      prompts: queuedPrompts(host, id),
    })),
    requests: waiting,
    watched: link.watched(),
    domains: DOMAINS.filter((domain) => host.table(domain)),
    url: page && (host.get('connection')?.authenticatedUrl?.(page) ?? page),
  }
}

/** @param {Host} host */
async function presets(host) {
  /** @type {Service[]} */
  const found = await host.get('agentPresets').list()
  return found.map(({ id, name, description, trust, broken }) => ({
    id,
    name: name ?? id,
    description: description ?? '',
    user: trust ? trust === 'user' : !SHIPPED_PRESETS.includes(id),
    broken: broken !== undefined,
  }))
}

/**
 * Each kind is applied as one batch, in its own order. A workspace is there for as long as conversations are placed.
 * @param {Host} host
 * @param {Pages} pages
 * @param {Service[]} edits
 */
async function edit(host, pages, edits) {
  const inArchive = new Set(can(host, 'archive') ? host.get('workspaceRegistry').archivedSessionIds : [])
  for (const { kind, id, archived, domain } of edits) {
    if (!EDITS.includes(kind) || !can(host, kind)) throw new Refusal('unsupported', `this DSH cannot do "${kind}"`)
    if (typeof id !== 'string') throw new Error(`"${kind}" needs an id`)
    if (kind === 'record' && !(DOMAINS.includes(domain) && host.table(domain))) {
      throw new Refusal('unsupported', `this DSH does not hold "${domain}"`)
    }
    const archiving = kind === 'archive' && archived && !inArchive.has(id)
    const hold = archiving && host.holds(id).find((each) => WORK.includes(each))
    if (hold) throw new Refusal('busy', `${id} has a ${hold}`)
  }
  /** @param {string[]} kinds */
  const only = (...kinds) => edits.filter(({ kind }) => kinds.includes(kind))
  await mark(host, only('archive', 'pin'))
  await putWorkspaces(host, only('workspace'))
  await place(host, only('place'))
  await removeWorkspaces(host, pages, only('workspace'))
  await arrange(host, only('arrange'))
  for (const each of only('record')) await store(host, each)
  for (const each of only('rename')) await rename(host, each)
  await pages.announce(only('announce'))
  if (only('announce').some(({ present }) => present)) wakeTasks(host)
}

/**
 * @param {Host} host
 * @returns {import('./server.mjs').Handler}
 */
export function operations(host) {
  const [pages, requests, link] = [new Pages(host), new Requests(host), new Link(host)]
  const look = () => status(host, requests, link)
  link.serve()
  /** @type {Promise<unknown>} */
  let last = Promise.resolve()
  /**
   * A change goes on after its caller has died, and must not overtake or be overtaken by the next one.
   * @param {() => Promise<unknown>} change
   */
  const inTurn = (change) => (last = last.then(change, change))

  /** @type {Record<string, (request: Service) => unknown>} */
  const handlers = {
    status: look,
    watch: () => new Feed((push) => watchStatus(host, link, look, push)),
    answer: (request) => requests.answer(request),
    open: async ({ id, inNewPage }) => ({
      isShown: inNewPage !== true && (await link.show(id)),
      fragment: `#session=${encodeURIComponent(id)}`,
    }),
    presets: () => presets(host),
    stop: ({ id }) => stop(host, id),
    release: (request) => inTurn(() => release(host, pages, request)),
    endJobs: (request) => inTurn(() => endJobs(host, request)),
    edit: ({ edits }) => inTurn(() => edit(host, pages, edits)),
    prompt: (request) => inTurn(() => prompt(host, request)),
  }
  return async (request) => {
    const { op } = request
    if (!Object.hasOwn(handlers, op) || !can(host, op)) throw new Refusal('unsupported', `this DSH cannot do "${op}"`)
    return handlers[op](request)
  }
}
