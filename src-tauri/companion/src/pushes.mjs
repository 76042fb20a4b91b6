// Tells whoever watches of each change of the status. While nobody does, it costs DSH nothing.

/** @typedef {import('./host.mjs').Host} Host */
/** @typedef {(event: string, value: unknown) => void} Push */

/** DSH's events after which the status may differ. */
const EVENTS = [
  'session/created',
  'session/disposed',
  'agent/created',
  'agent/disposed',
  'agent/status',
  'agent/inbox/inserted',
  'agent/inbox/claimed',
  'agent/inbox/discarded',
]
/** Events come in bursts, and some come before what they tell of is done. */
const SETTLE_MS = 20
/** No event tells of a terminal, of the model's shell or of a compaction. Only a loaded conversation has those. */
const SAMPLE_MS = 3000

/**
 * @param {Host} host
 * @param {() => void} changed
 * @returns {(() => void) | undefined} Ends it.
 */
function onJobs(host, changed) {
  const jobs = host.get('jobs')
  // 0.1.x has the first, and later releases the second.
  if (jobs?.onJobsChanged) return jobs.onJobsChanged(changed)
  return jobs?.events?.subscribe({ owners: 'all' }, (/** @type {{ type: string }} */ { type }) => {
    if (type !== 'output' && type !== 'progress') changed()
  })
}

/**
 * Pushes the status now, and then whenever it differs, until the returned function is called.
 * @param {Host} host
 * @param {() => { loaded: unknown[] }} status
 * @param {Push} push
 */
export function watchStatus(host, status, push) {
  let last = ''
  let isDue = false
  /** @type {NodeJS.Timeout | undefined} */
  let timer
  /** @type {(() => void) | undefined} */
  let offJobs
  let areJobsFollowed = false

  function look() {
    isDue = false
    try {
      const now = status()
      const text = JSON.stringify(now)
      if (text !== last) push('status', now)
      last = text
      if (!areJobsFollowed) {
        areJobsFollowed = true
        offJobs?.()
        offJobs = onJobs(host, changed)
      }
      if (now.loaded.length === 0) return
    } catch {
      // From a timer an error would end DSH. The next sample tries again.
    }
    timer = setTimeout(look, SAMPLE_MS).unref()
  }

  function changed() {
    if (isDue) return
    isDue = true
    clearTimeout(timer)
    timer = setTimeout(look, SETTLE_MS).unref()
  }

  /** @param {string} name A service that has come or gone. */
  function serviceChanged(name) {
    if (name === 'jobs') areJobsFollowed = false
    changed()
  }

  const offs = EVENTS.map((event) => host.ctx.on(event, changed, { global: true }))
  offs.push(host.ctx.on('internal/service', serviceChanged, { global: true }))
  look()
  return () => {
    clearTimeout(timer)
    for (const off of [...offs, offJobs]) off?.()
  }
}
