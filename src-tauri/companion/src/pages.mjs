// Keeps DSH's open pages in step with changes made on disk.

/** @typedef {import('./host.mjs').Host} Host */
/** @typedef {import('./host.mjs').Service} Service */

const REMOVED = 'api-session/removed'

export class Pages {
  #host
  /** @type {Set<string>} Unloaded by us, so perhaps still open in a page. */
  #shown = new Set()

  /** @param {Host} host */
  constructor(host) {
    this.#host = host
  }

  /**
   * Unloads without telling pages. They take "unloaded" for "deleted", and lock the input box for good.
   * @param {import('./host.mjs').Session} session
   * @param {() => Promise<void>} unload
   */
  async keepShowing({ id }, unload) {
    this.#shown.add(id)
    /** @type {(mode: string, event: string, args: unknown[]) => void} */
    const readdress = (_mode, event, args) => {
      if (event === REMOVED && args[0] === id) args[0] = 'moorage-unloaded'
    }
    const off = this.#host.ctx.on('internal/dispatch', readdress, { global: true })
    try {
      await unload()
    } finally {
      off()
    }
  }

  /** @param {{ id: string, present: boolean }[]} edits */
  async announce(edits) {
    if (edits.length === 0) return
    const host = this.#host
    const wanted = new Map(edits.map(({ id, present }) => [id, present]))
    if (!host.has('sessionController', 'list')) return this.#reconnect()

    /** @type {{ items: Service[] }} */
    const { items } = await host.get('sessionController').list({}, new AbortController().signal)
    const rows = new Map(items.map((row) => [row.sessionId, row]))
    for (const [id, present] of wanted) {
      // A page keeps the folder and title of a row that it has, so that row goes first.
      if (!host.session(id) && !(present && this.#shown.has(id))) host.ctx.emit(REMOVED, id)
      if (present && rows.has(id)) host.ctx.emit('api-session/added', rows.get(id))
    }
    if (edits.some(({ id, present }) => present && this.#shown.has(id))) this.#reconnect()
  }

  /** A page that loses its connection connects again at once, and reads everything afresh. */
  #reconnect() {
    for (const socket of this.#host.get('webServer')?.upgradedSockets ?? []) socket.destroy()
  }
}
