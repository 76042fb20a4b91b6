// Keeps DSH's open pages in step with changes made on disk.

/** @typedef {import('./host.mjs').Host} Host */
/** @typedef {import('./host.mjs').Service} Service */

const REMOVED = 'api-session/removed'
/** How long pages are held for an announcement that may never come. */
const HOLD_MS = 5000

export class Pages {
  #host
  /** @type {Map<string, { cwd?: string, title?: string }>} Unloaded by us, so perhaps still open in a page like this. */
  #shown = new Map()
  /** @type {NodeJS.Timeout | undefined} */
  #hold

  /** @param {Host} host */
  constructor(host) {
    this.#host = host
  }

  /**
   * Unloads without telling pages. They take "unloaded" for "deleted", and lock the input box.
   * @param {import('./host.mjs').Session} session
   * @param {() => Promise<void>} unload
   */
  async keepShowing(session, unload) {
    const host = this.#host
    if (!this.#hasRowEvents()) {
      for (const socket of this.#sockets()) socket.cork()
      this.#hold ??= setTimeout(() => this.#reconnect(), HOLD_MS).unref()
      return unload()
    }
    this.#shown.set(session.id, { cwd: session.header.cwd, title: host.get('sessionTitle')?.get(session)?.title })
    /** @type {(mode: string, event: string, args: unknown[]) => void} */
    const readdress = (_mode, event, args) => {
      if (event === REMOVED && args[0] === session.id) args[0] = 'moorage-unloaded'
    }
    const off = host.ctx.on('internal/dispatch', readdress, { global: true })
    try {
      await unload()
    } finally {
      off()
    }
  }

  /**
   * Makes a change that pages do not hear of, and find when they have connected again.
   * @param {() => Promise<void>} change
   */
  async unheard(change) {
    for (const socket of this.#sockets()) socket.cork()
    try {
      await change()
    } finally {
      this.#reconnect()
    }
  }

  /** @param {{ id: string, present: boolean }[]} edits */
  async announce(edits) {
    if (edits.length === 0) return
    if (!this.#hasRowEvents()) {
      await this.#sendTitles(edits)
      return this.#reconnect()
    }
    const host = this.#host
    /** @type {{ items: Service[] }} */
    const { items } = await host.get('sessionController').list({}, new AbortController().signal)
    const rows = new Map(items.map((row) => [row.sessionId, this.#titled(row)]))
    let isStale = false
    for (const { id, present } of edits) {
      const [row, shown] = [present && rows.get(id), this.#shown.get(id)]
      // A page keeps the folder and title of a row that it has, so the row goes first. One that may be open cannot.
      if (row && shown) {
        const now = { cwd: row.cwd, title: row.projections?.values.title ?? undefined }
        isStale ||= now.cwd !== shown.cwd || now.title !== shown.title
        this.#shown.set(id, now)
      } else if (!host.session(id)) {
        this.#shown.delete(id)
        host.ctx.emit(REMOVED, id)
      }
      if (row) host.ctx.emit('api-session/added', row)
    }
    if (isStale) this.#reconnect()
  }

  /**
   * 0.1.x lists a fork that is not loaded without its title, although the cache has it.
   * @param {Service} row
   */
  #titled(row) {
    const title = this.#cachedTitle(row.sessionId)
    if (row.projections || !title) return row
    return { ...row, projections: { kind: 'cached', asOfSeq: title.seq, values: { title: title.val } } }
  }

  /**
   * @param {string} id
   * @returns {{ seq: number, val: string | null } | undefined}
   */
  #cachedTitle(id) {
    return this.#host.table('session_projcache')?.get(id)?.rows.title
  }

  /**
   * On 0.1.0 a page takes no title from the list once it has one, even after it reconnects.
   * @param {{ id: string }[]} conversations
   */
  async #sendTitles(conversations) {
    const host = this.#host
    for (const { id } of conversations) {
      const title = this.#cachedTitle(id)
      if (!title) continue
      for (const tell of host.get('sessionProjections')?.listeners ?? []) tell({ id }, 'title', title.val, title.seq)
    }
    await new Promise(setImmediate)
  }

  /** 0.1.0 has none. */
  #hasRowEvents() {
    return this.#host.has('sessionController', 'list')
  }

  /** @returns {Iterable<import('node:net').Socket>} */
  #sockets() {
    return this.#host.get('webServer')?.upgradedSockets ?? []
  }

  /** A page that loses its connection misses what was held back, connects again, and reads everything afresh. */
  #reconnect() {
    clearTimeout(this.#hold)
    this.#hold = undefined
    try {
      for (const socket of this.#sockets()) socket.destroy()
    } catch {
      // From a timer an error would end DSH, and a reload mends the page.
    }
  }
}
