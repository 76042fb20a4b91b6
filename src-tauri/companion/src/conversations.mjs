// Operations on a conversation's agent.
import { randomUUID } from 'node:crypto'

import { Refusal } from './host.mjs'

/** @typedef {import('./host.mjs').Host} Host */
/** @typedef {import('./host.mjs').Service} Service */

/** How long a job is given to end. DSH kills one that ignores the first signal well before this. */
const JOB_PATIENCE_MS = 30_000
const QUEUED_CHARS = 500

/**
 * DSH has no call that unloads an agent, but whoever loaded it holds a labelled cleanup function.
 * @param {Host} host
 * @param {string} id
 * @returns {(() => Promise<void>) | undefined}
 */
function unloader(host, id) {
  const found = [...host.ctx.registry.values()]
    .flatMap((runtime) => [...runtime.fibers])
    .flatMap((fiber) => [...fiber._disposables])
    .filter((cleanup) => cleanup[Symbol.for('cordis.effect')]?.label === `agentLoop.lifecycle(${id})`)
  return found.length === 1 ? found[0] : undefined
}

/**
 * @param {Host} host
 * @param {import('./pages.mjs').Pages} pages
 * @param {{ ids: string[], endTerminals?: boolean }} request Subagents come before their parent.
 */
export async function release(host, pages, { ids, endTerminals }) {
  /** @type {string[]} */
  const terminals = []
  for (const id of ids) {
    const session = host.session(id)
    if (session) {
      await host.get('sessions').flush(session)
      // Nothing is awaited between these checks and unloading, or a prompt or a terminal could slip in and be lost.
      const holds = host.holds(id).filter((hold) => endTerminals !== true || !['terminal', 'shell'].includes(hold))
      if (endTerminals !== true && host.hasTerminal(id)) terminals.push(id)
      const isFree = holds.length === 0 && host.subagents(id).length === 0
      const unload = isFree && unloader(host, id)
      if (unload) await pages.keepShowing(session, unload)
    }
    // Up to 0.1.2 the log's last write comes after the unloading.
    await host.get('sessionPersistence')?.coordinator?.retirements?.get(id)
  }
  await host.cacheWritten()
  return { busy: ids.filter((id) => host.session(id)), terminals }
}

/**
 * Spares those of a conversation that a turn or a prompt holds anyway.
 * @param {Host} host
 * @param {{ ids: string[] }} request
 */
export async function endJobs(host, { ids }) {
  const idle = ids.filter((id) => !host.holds(id).some((hold) => ['turn', 'prompt', 'parent'].includes(hold)))
  const members = new Set(idle.flatMap((id) => host.family(id)))
  const service = host.get('jobs')
  const endings = [...members]
    .flatMap((id) => host.jobs(id))
    .map(async ({ id, owner }) => {
      service.kill(id, owner, 'ended by the user')
      // DSH starts a turn to tell the model of a job's end, unless somebody waits for it.
      await service.wait(id, JOB_PATIENCE_MS, owner)
    })
  await Promise.all(endings)
}

/**
 * DSH sets no timer for a task that came due while its conversation was away, until something else wakes its scheduler.
 * @param {Host} host
 */
export function wakeTasks(host) {
  host.get('schedule')?.runtime?.requestDrive?.()
}

/**
 * Queued prompts stay queued, as with DSH's own stop button.
 * @param {Host} host
 * @param {string} id
 * @param {'user' | 'parent'} by
 */
export async function stop(host, id, by = 'user') {
  const agent = host.agent(id)
  // A subagent that ends reports to its parent, which starts a turn there.
  do {
    if (host.isRunning(id)) agent.cancel({ kind: by }, { keepInbox: true })
    await Promise.all(host.subagents(id).map((child) => stop(host, child.id, 'parent')))
    if (host.isRunning(id)) agent.cancel({ kind: by }, { keepInbox: true })
    await agent?.whenIdle()
  } while (host.isRunning(id))
  const session = host.session(id)
  if (session) await host.get('sessions').flush(session)
}

/**
 * @param {Host} host
 * @param {{ id: string, title: string }} edit
 */
export async function rename(host, { id, title }) {
  const session = host.session(id)
  if (!session) throw new Error(`${id} is not loaded`)
  const titles = host.get('sessionTitle')
  const current = titles.get(session)
  if (current?.title !== title || current.source?.kind !== 'user') titles.rename(session, title)
  await host.get('sessions').flush(session)
  await host.get('sessionProjectionCache')?.write?.(session)
}

/**
 * DSH's own prompt call takes uploads, not stored attachments, so this goes to the agent.
 * @param {Host} host
 * @param {{ id: string, requestId: string, content: object[] }} request
 */
export async function prompt(host, { id, requestId, content }) {
  if (!requestId || !Array.isArray(content) || content.length === 0) {
    throw new Error('a prompt needs a requestId and content')
  }
  // Loaded this way the agent belongs to DSH, and outlives this plugin.
  const agents = host.get('typert').lookups.get('agent')
  let agent
  try {
    agent = await agents.resolve(id)
  } catch (error) {
    throw new Refusal('unloadable', error instanceof Error ? error.message : String(error))
  }
  const sent = host
    .events(id)
    .flatMap(({ type, data }) => (type === 'agent/inbox/spliced' ? data.inserted : type === 'user/message' ? data : []))
    .some((message) => message.source?.rpcId === requestId)
  if (!sent) agent.followup({ id: randomUUID(), role: 'user', content, source: { kind: 'user', rpcId: requestId } })
  await host.get('sessions').flush(agent.session)
  return { wasSent: sent }
}

/**
 * The start of each prompt of the user's that waits for a turn to end.
 * @param {Host} host
 * @param {string} id
 * @returns {string[]}
 */
export function queuedPrompts(host, id) {
  const { nextStep = [], nextTurn = [] } = host.agent(id)?.inbox ?? {}
  return [...nextStep, ...nextTurn]
    .filter((message) => message.source?.kind === 'user')
    .map(({ content }) => content.flatMap((/** @type {Service} */ block) => block.text ?? []).join('\n'))
    .map((text) => text.slice(0, QUEUED_CHARS))
}
