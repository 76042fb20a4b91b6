// The running DSH. Its services are looked up at each use, since other plugins replace them and releases differ.

/** @typedef {any} Service DSH publishes no types for its internals, so members are checked when it runs. */
/** @typedef {Service} Context A cordis context. */
/** @typedef {{ id: string, cwd?: string, origin?: string, parentSession?: string }} Header */
/** @typedef {{ id: string, header: Header, events?: Service[], snapshotEvents?: () => Service[] }} Session */
/** @typedef {'turn' | 'prompt' | 'job' | 'terminal' | 'shell' | 'parent'} Hold */

/** An error that the caller can act on. Any other is reported as `failed`. */
export class Refusal extends Error {
  /**
   * @param {'busy' | 'unsupported' | 'gone' | 'unloadable'} code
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
   * All events of a loaded conversation.
   * @param {string} id
   * @returns {Service[]}
   */
  events(id) {
    const session = this.session(id)
    return session?.snapshotEvents?.() ?? session?.events ?? []
  }

  /**
   * The loaded subagents that work for a conversation.
   * @param {string} id
   */
  subagents(id, loaded = this.loaded()) {
    return loaded.filter(({ header }) => header.origin === 'subagent' && header.parentSession === id)
  }

  /**
   * A conversation and all its loaded subagents.
   * @param {string} id
   * @returns {string[]}
   */
  family(id, loaded = this.loaded()) {
    return [id, ...this.subagents(id, loaded).flatMap((child) => this.family(child.id, loaded))]
  }

  /** @param {string} id */
  isRunning(id) {
    const agent = this.agent(id)
    // An agent calls itself idle while it compacts.
    return agent !== undefined && (agent.status !== 'idle' || agent.phase?.kind === 'maintenance')
  }

  /**
   * All that unloading it would end or drop, in it or in its subagents. The status and every refusal come from this.
   * @param {string} id
   */
  holds(id, loaded = this.loaded()) {
    const family = this.family(id, loaded)
    const { origin, parentSession } = this.session(id)?.header ?? {}
    /** @type {Hold[]} */
    const holds = []
    if (family.some((member) => this.isRunning(member))) holds.push('turn')
    if (family.some((member) => this.#hasPrompt(member))) holds.push('prompt')
    if (family.some((member) => this.jobs(member).length > 0)) holds.push('job')
    if (family.some((member) => this.hasTerminal(member))) holds.push('terminal')
    if (family.some((member) => this.#hasShell(member))) holds.push('shell')
    if (origin === 'subagent' && parentSession !== undefined && this.isRunning(parentSession)) holds.push('parent')
    return holds
  }

  /** @param {string} id */
  #hasPrompt(id) {
    const inbox = this.agent(id)?.inbox
    return inbox !== undefined && inbox.nextTurn.length + inbox.nextStep.length > 0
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

  /**
   * Whether the model has a shell that lasts between its commands. DSH does not know what was left running in it.
   * @param {string} id
   */
  #hasShell(id) {
    const agent = this.agent(id)
    if (!agent) return false
    try {
      // Each preset keeps this service to itself, so `get` does not find it.
      const { store } = this.ctx.reflect
      const provided = Reflect.ownKeys(store).map((key) => store[key])
      /** @type {Service[]} */
      const shells = provided.filter(({ name }) => name === 'terminals').flatMap(({ value }) => value.list(agent))
      return shells.some(({ status }) => status.kind !== 'exited')
    } catch {
      // As with terminals, what cannot be listed may be there.
      return true
    }
  }

  /**
   * Its background jobs that have not ended, each with the owner that DSH wants in a call about it.
   * @param {string} id
   * @returns {{ id: string, owner: Service }[]}
   */
  jobs(id) {
    // 0.1.x names the owner by its agent and later releases by its id.
    return [id, this.agent(id)].flatMap((owner) => {
      /** @type {Service[]} */
      const jobs = this.get('jobs')?.list(owner) ?? []
      return jobs
        .filter((job) => (job.owner ?? job.ownerSession) === id && ['running', 'stopping'].includes(job.status))
        .map((job) => ({ id: job.id, owner }))
    })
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
