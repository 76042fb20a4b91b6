// Changes to what the host keeps in memory and writes over: workspaces, the archive, pins, and caches.
import { isDeepStrictEqual } from 'node:util'
import { Order } from './order.mjs'

/** @typedef {import('./host.mjs').Host} Host */
/** @typedef {import('./host.mjs').Service} Service */
/** @typedef {{ id: string, workspace: string | null, before: string | null }} Place */
/** @typedef {{ kind: 'archive', id: string, archived: boolean, before?: string | null }} Archive */
/** @typedef {{ kind: 'pin', id: string, pinned: boolean, before: string | null }} Pin */

/**
 * The host stores whatever it is given, and an old release does not start on a record of the wrong shape.
 * @type {Record<string, (record: Service) => boolean>}
 */
const IS_RECORD = {
  session_projcache: ({ identity, rows }) =>
    Number.isInteger(identity?.createdAt) &&
    rows?.constructor === Object &&
    Object.values(rows).every((row) => Number.isInteger(row?.ver) && Number.isInteger(row.seq) && 'val' in row),
  message_feedback: ({ session, items }) => Number.isInteger(session?.createdAt) && Array.isArray(items),
}
export const DOMAINS = Object.keys(IS_RECORD)

/**
 * What each workspace holds once the edits are made, one after the other.
 * @param {Map<string, string[]>} members By workspace.
 * @param {Place[]} edits
 */
function arranged(members, edits) {
  const orders = new Map([...members].map(([workspace, ids]) => [workspace, new Order(ids)]))
  /** @type {Map<string, Order[]>} Where each id is. In a damaged registry that can be several workspaces. */
  const holders = new Map(edits.map(({ id }) => [id, []]))
  for (const order of orders.values()) {
    for (const id of order.toArray()) holders.get(id)?.push(order)
  }
  for (const { id, workspace, before } of edits) {
    const target = workspace ? orders.get(workspace) : undefined
    if (workspace && !target) throw new Error(`there is no workspace ${workspace}`)
    for (const order of holders.get(id) ?? []) if (order !== target) order.remove(id)
    target?.put(id, before)
    holders.set(id, target ? [target] : [])
  }
  return new Map([...orders].map(([workspace, order]) => [workspace, order.toArray()]))
}

/**
 * @param {Host} host
 * @param {Place[]} edits
 */
export async function place(host, edits) {
  if (edits.length === 0) return
  const registry = host.get('workspaceRegistry')
  const destinations = new Map(edits.map(({ id, workspace }) => [id, workspace]))
  /** @type {Service[]} */
  const listed = edits.some(({ workspace }) => workspace) ? await host.get('sessionPersistence').list() : []

  /**
   * The workspace's own methods would also drop every id that it hides.
   * @param {Service} workspace
   * @param {(ids: string[]) => string[]} change
   */
  async function rewrite(workspace, change) {
    const table = registry.requireTable()
    const { sessionIds } = table.get(workspace.id)
    if (isDeepStrictEqual(change(sessionIds), sessionIds)) return
    workspace.record = await table.update(workspace.id, (/** @type {{ sessionIds: string[] }} */ record) => ({
      ...record,
      sessionIds: change(record.sessionIds),
      updatedAt: new Date().toISOString(),
    }))
  }

  await registry.enqueueOperation(async () => {
    /** @type {Service[]} */
    const workspaces = registry.list()
    const members = new Map(workspaces.map(({ id }) => [id, registry.requireTable().get(id).sessionIds]))
    const planned = arranged(members, edits)
    // All leave before any arrives: with one id in two workspaces DSH does not start.
    for (const workspace of workspaces) {
      await rewrite(workspace, (ids) =>
        ids.filter((id) => !destinations.has(id) || destinations.get(id) === workspace.id),
      )
    }
    for (const header of listed.map((entry) => entry.header ?? entry)) {
      if (destinations.has(header.id)) await registry.indexHeader(header)
    }
    for (const workspace of workspaces) {
      await rewrite(workspace, (ids) => {
        // DSH may have dropped others since, or put a new conversation first.
        const [now, order] = [new Set(ids), planned.get(workspace.id) ?? []]
        const kept = new Set(order.filter((id) => destinations.has(id) || now.has(id)))
        return [...ids.filter((id) => !kept.has(id) && !destinations.has(id)), ...kept]
      })
    }
  })
}

/**
 * @param {Host} host
 * @param {(Archive | Pin)[]} edits
 */
export async function mark(host, edits) {
  if (edits.length === 0) return
  const registry = host.get('workspaceRegistry')
  await registry.enqueueOperation(async () => {
    const state = registry.requireState()
    const [archived, pinned] = [new Order(state.archivedSessionIds), new Order(state.pinnedSessionIds ?? [])]
    for (const edit of edits) {
      const [order, isIn] = edit.kind === 'pin' ? [pinned, edit.pinned] : [archived, edit.archived]
      if (!isIn) order.remove(edit.id)
      else if (edit.before !== undefined || !order.has(edit.id)) order.put(edit.id, edit.before ?? null)
    }
    const next = { ...state, archivedSessionIds: archived.toArray() }
    if (state.pinnedSessionIds) next.pinnedSessionIds = pinned.toArray().filter((id) => !archived.has(id))
    if (!isDeepStrictEqual(next, state)) await registry.setState(next)
  })
}

/**
 * @param {Host} host
 * @param {{ domain: string, id: string, record: object | null }} edit
 */
export async function store(host, { domain, id, record }) {
  const table = host.table(domain)
  if (record === null) await table.delete(id)
  else if (IS_RECORD[domain](record)) await table.put(id, record)
  else throw new Error(`that is not a record of ${domain}`)
}
