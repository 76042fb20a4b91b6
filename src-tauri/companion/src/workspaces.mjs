// Adding, changing, ordering and removing workspaces. DSH's own calls pick the id and drop hidden members, so an undo
// could not be exact with them.

/** @typedef {import('./host.mjs').Host} Host */
/** @typedef {import('./host.mjs').Service} Service */
/** @typedef {{ id: string, record: { path: string, title: string, createdAt: string } | null }} Workspace */
/** @typedef {{ id: string, before: string | null }} Arrange */

/**
 * The writes of DSH's own way to make one, whose marker lets its next start clear away half of one.
 * @param {Service} registry
 * @param {string} id
 * @param {object} record
 */
async function create(registry, id, record) {
  const [state, table, entities] = [registry.requireState(), registry.requireTable(), new Map()]
  // Its class is not exported, so the registry builds it, on a stand-in for itself.
  registry.constructor.prototype.rebuildEntities.call({
    entities,
    host: registry.host,
    requireState: () => ({ workspaceIds: [id] }),
    requireTable: () => ({ get: () => record }),
  })
  registry.entities.set(id, entities.get(id))
  try {
    await registry.setState({ ...state, pendingMutation: { operation: 'create', workspaceId: id } })
    await table.put(id, record)
    await registry.setState({ ...state, workspaceIds: [id, ...state.workspaceIds] })
  } catch (error) {
    registry.entities.delete(id)
    await table.delete(id)
    await registry.setState(state)
    throw error
  }
}

/**
 * Makes each workspace, or gives it its folder and its title.
 * @param {Host} host
 * @param {Workspace[]} edits
 */
export async function putWorkspaces(host, edits) {
  const registry = host.get('workspaceRegistry')
  for (const { id, record } of edits) {
    if (!record) continue
    const { path, title, createdAt } = record
    if ([path, title, createdAt].some((text) => typeof text !== 'string')) throw new Error('that is not a workspace')
    await registry.enqueueOperation(async () => {
      // With two on one folder DSH does not start.
      if (registry.list().some((/** @type {Service} */ other) => other.id !== id && other.path === path)) {
        throw new Error(`another workspace has the folder ${path}`)
      }
      const [known, updatedAt] = [registry.get(id), new Date().toISOString()]
      if (!known) return create(registry, id, { ...record, sessionIds: [], updatedAt })
      if (known.path === path && known.title === title) return
      const change = (/** @type {object} */ stored) => ({ ...stored, path, title, updatedAt })
      known.record = await registry.requireTable().update(id, change)
    })
  }
}

/**
 * A page that hears of a removal ignores that id until it is reloaded, and so would miss an undo.
 * @param {Host} host
 * @param {import('./pages.mjs').Pages} pages
 * @param {Workspace[]} edits
 */
export async function removeWorkspaces(host, pages, edits) {
  const registry = host.get('workspaceRegistry')
  const removed = edits.filter(({ id, record }) => !record && registry.get(id))
  if (removed.length === 0) return
  await pages.unheard(async () => {
    for (const { id } of removed) await registry.delete(id)
  })
}

/**
 * @param {Host} host
 * @param {Arrange[]} edits
 */
export async function arrange(host, edits) {
  const registry = host.get('workspaceRegistry')
  for (const { id, before } of edits) await registry.insertBefore(id, registry.get(before)?.id)
}
