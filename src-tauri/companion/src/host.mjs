// The running DSH. Its services are looked up at each use, since other plugins replace them and releases differ.

/** @typedef {any} Service DSH publishes no types for its internals, so members are checked when it runs. */
/** @typedef {Service} Context A cordis context. */
/** @typedef {{ id: string, cwd?: string, origin?: string, parentSession?: string }} Header */
/** @typedef {{ id: string, header: Header, events?: Service[], snapshotEvents?: () => Service[] }} Session */

/** An error that the caller can act on. Any other is reported as `failed`. */
export class Refusal extends Error {
  /**
   * @param {'busy' | 'unsupported'} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message)
    this.code = code
  }
}

export class Host {
  /** @param {Context} ctx */
  constructor(ctx) {
    this.ctx = ctx
  }

  /**
   * @param {string} name
   * @returns {Service}
   */
  get(name) {
    return this.ctx.get(name)
  }

  /**
   * Whether the service is there with all these methods.
   * @param {string} name
   * @param {string[]} methods
   */
  has(name, ...methods) {
    const service = this.get(name)
    return methods.every((method) => typeof service?.[method] === 'function')
  }

  /** @returns {Session[]} */
  loaded() {
    return this.get('sessions')?.list() ?? []
  }

  /**
   * @param {string} id
   * @returns {Session | undefined}
   */
  session(id) {
    return this.get('sessions')?.get(id)
  }

  /**
   * @param {string} id
   * @returns {Service}
   */
  agent(id) {
    return this.get('agents')?.get(id)
  }

  /**
   * The loaded subagents that work for a conversation.
   * @param {string} id
   */
  subagents(id) {
    return this.loaded().filter(({ header }) => header.origin === 'subagent' && header.parentSession === id)
  }

  /** @param {string} id */
  isRunning(id) {
    const agent = this.agent(id)
    // An agent calls itself idle while it compacts.
    return agent !== undefined && (agent.status !== 'idle' || agent.phase?.kind === 'maintenance')
  }

  /**
   * Whether unloading it would cut work short or drop a queued prompt.
   * @param {string} id
   * @returns {boolean}
   */
  isBusy(id) {
    const agent = this.agent(id)
    const queued = agent !== undefined && agent.inbox.nextTurn.length + agent.inbox.nextStep.length > 0
    return this.isRunning(id) || queued || this.#hasJob(id) || this.subagents(id).some((child) => this.isBusy(child.id))
  }

  /**
   * Whether a shell runs in one of its terminals in DSH's page. Unloading it would end that shell and its commands.
   * @param {string} id
   */
  hasTerminal(id) {
    const controller = this.get('terminalController')
    if (!controller) return false
    try {
      return controller.list(id).some((/** @type {Service} */ { state }) => state !== 'exited' && state !== 'failed')
    } catch {
      // This release has terminals, and no way that we know to list them.
      return true
    }
  }

  /** @param {string} id */
  #hasJob(id) {
    // 0.1.x names the owner by its agent and later releases by its id.
    /** @type {Service[]} */
    const jobs = [id, this.agent(id)].flatMap((owner) => this.get('jobs')?.list(owner) ?? [])
    return jobs.some((job) => (job.owner ?? job.ownerSession) === id && ['running', 'stopping'].includes(job.status))
  }

  /**
   * The records by conversation of a storage domain, if the host holds that domain.
   * @param {string} domain
   * @returns {Service}
   */
  table(domain) {
    return this.get('storageDomain')?.get?.(domain)?.table('sessions')
  }

  /** Returns once the cache writes that the host has begun are on disk. */
  async cacheWritten() {
    await new Promise(setImmediate)
    // A domain writes in order, and deleting a key that is not there only waits its turn.
    await this.table('session_projcache')?.delete('')
  }
}
