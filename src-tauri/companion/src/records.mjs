// Changes to what the host keeps in memory and writes over: workspaces, the archive, pins, and caches.
import { isDeepStrictEqual } from 'node:util'

/** @typedef {import('./host.mjs').Host} Host */
/** @typedef {import('./host.mjs').Service} Service */
/** @typedef {{ id: string, workspace: string | null, before: string | null }} Place */
/** @typedef {{ kind: 'archive', id: string, archived: boolean }} Archive */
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
 * @param {string[]} ids
 * @param {string} id
 */
const without = (ids, id) => ids.filter((other) => other !== id)

/**
 * Puts `id` just before `before`, or last if that is not in the list.
 * @param {string[]} ids
 * @param {{ id: string, before: string | null }} edit
 */
function inserted(ids, { id, before }) {
  if (before === id && ids.includes(id)) return ids
  const others = without(ids, id)
  const at = before === null ? -1 : others.indexOf(before)
  return others.toSpliced(at < 0 ? others.length : at, 0, id)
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
    const lost = edits.find(({ workspace }) => workspace && !workspaces.some(({ id }) => id === workspace))
    if (lost) throw new Error(`there is no workspace ${lost.workspace}`)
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
      await rewrite(workspace, (ids) =>
        edits.reduce(
          (ids, edit) => (edit.workspace === workspace.id ? inserted(ids, edit) : without(ids, edit.id)),
          ids,
        ),
      )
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
    const archived = new Set(state.archivedSessionIds)
    /** @type {string[]} */
    let pinned = state.pinnedSessionIds ?? []
    for (const edit of edits) {
      if (edit.kind === 'pin') pinned = edit.pinned ? inserted(pinned, edit) : without(pinned, edit.id)
      else if (edit.archived) archived.add(edit.id)
      else archived.delete(edit.id)
    }
    const next = { ...state, archivedSessionIds: [...archived] }
    if (state.pinnedSessionIds) next.pinnedSessionIds = pinned.filter((id) => !archived.has(id))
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
