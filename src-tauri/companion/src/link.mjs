// The host's end of the line to `client.js` in DSH's page. One page keeps a request waiting here, behind DSH's login.

/** @typedef {import('./host.mjs').Host} Host */
/** @typedef {{ page: string, shown: string | null, focused: boolean }} Report */
/** @typedef {{ open?: string, rest?: boolean }} Order */

const PACKAGE = 'moorage-companion'
const PATH = `/api/${PACKAGE}`
/** A page that has not shown the conversation by then is asleep, as in a frozen tab. */
const OPEN_MS = 2000
const RETRY_MS = 250
const RETRIES = 80

/**
 * Whether DSH gives `client.js` to its pages.
 * @param {Host} host
 */
export const isInPages = (host) => host.get('clientModules').table.has(PACKAGE)

export class Link {
  #host
  /** @type {(Report & { tell: (order: Order) => void }) | undefined} */
  #page
  /** @type {Set<() => void>} */
  #listeners = new Set()

  /** @param {Host} host */
  constructor(host) {
    this.#host = host
  }

  /** Serves for as long as the plugin is loaded, in a DSH that has such routes. */
  serve() {
    this.#host.ctx.inject(['connection'], (/** @type {import('./host.mjs').Context} */ scope) => {
      const fetch = async (/** @type {Request} */ request) =>
        Response.json(await this.hear(/** @type {Report} */ (await request.json()), request.signal))
      /** @type {NodeJS.Timeout | undefined} */
      let retry
      /** @param {number} triesLeft */
      function register(triesLeft) {
        try {
          scope.connection.fetch?.register({ path: PATH, methods: ['POST'], requestBody: 'buffered', fetch })
        } catch {
          // In an upgrade the version before may still have the path. Without it a conversation is opened by its link.
          if (triesLeft > 0) retry = setTimeout(register, RETRY_MS, triesLeft - 1).unref()
        }
      }
      register(RETRIES)
      scope.effect(() => () => {
        clearTimeout(retry)
        this.#page?.tell({ rest: true })
      })
    })
  }

  /** The conversation in the page that has the focus. */
  watched() {
    return (this.#page?.focused && this.#page.shown) || null
  }

  /**
   * @param {() => void} listener Told of each report, and of a page that leaves.
   * @returns {() => void} Ends it.
   */
  onChange(listener) {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  /**
   * Only the page that last had the focus is kept waiting, since a browser has six connections for all of them.
   * @param {Report} report
   * @param {AbortSignal} left
   * @returns {Promise<Order>}
   */
  async hear({ page, shown, focused }, left) {
    const earlier = this.#page
    if (left.aborted || (earlier && earlier.page !== page && focused !== true)) return { rest: true }
    return new Promise((resolve) => {
      const waiting = {
        page,
        shown: typeof shown === 'string' ? shown : null,
        focused: focused === true,
        tell: (/** @type {Order} */ order) => {
          resolve(order)
          if (this.#page === waiting) this.#setPage(undefined)
        },
      }
      left.addEventListener('abort', () => waiting.tell({ rest: true }))
      this.#setPage(waiting)
      earlier?.tell({ rest: true })
    })
  }

  /**
   * Has the waiting page show a conversation, and says whether it does.
   * @param {string} id
   * @returns {Promise<boolean>}
   */
  async show(id) {
    const page = this.#page
    if (!page) return false
    return new Promise((resolve) => {
      /** @param {boolean} isShown */
      const end = (isShown) => {
        clearTimeout(timer)
        off()
        resolve(isShown)
      }
      const timer = setTimeout(() => end(false), OPEN_MS).unref()
      const off = this.onChange(() => this.#page?.shown === id && end(true))
      page.tell({ open: id })
    })
  }

  /** @param {(Report & { tell: (order: Order) => void }) | undefined} page */
  #setPage(page) {
    this.#page = page
    for (const listener of [...this.#listeners]) listener()
  }
}
