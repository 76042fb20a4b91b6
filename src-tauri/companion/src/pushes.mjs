// Tells whoever watches of each change of the status. While nobody does, it costs DSH nothing.
import { ASKING_EVENTS } from './requests.mjs'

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
/** The same for the events of a conversation: they begin or end a request. */
const LOGGED = /^(approval|tool)\/|^user\/message$/
/** Events come in bursts, and some come before what they tell of is done. */
const SETTLE_MS = 20
/** 0.1.0 asks a question some time after its last event. */
const AGAIN_MS = 150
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
 * @param {import('./link.mjs').Link} link
 * @param {() => Promise<{ loaded: unknown[] }>} status
 * @param {Push} push
 */
export function watchStatus(host, link, status, push) {
  let last = ''
  let isOver = false
  let isDue = false
  /** @type {NodeJS.Timeout | undefined} */
  let timer
  /** @type {(() => void) | undefined} */
  let offJobs
  let areJobsFollowed = false

  async function look() {
    const pause = isDue ? AGAIN_MS : SAMPLE_MS
    isDue = false
    try {
      const now = await status()
      if (isOver) return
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
    if (!isDue && !isOver) timer = setTimeout(look, pause).unref()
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

  /** @type {Record<string, (...args: import('./host.mjs').Service[]) => unknown>} */
  const listeners = {
    ...Object.fromEntries(EVENTS.map((event) => [event, changed])),
    'internal/service': serviceChanged,
    'session/event': (_session, event) => void (LOGGED.test(event?.type) && changed()),
    // A listener to the request itself would stand between DSH and its own prompt.
    'internal/dispatch': (_mode, event) => void (ASKING_EVENTS.includes(event) && changed()),
  }
  const offs = Object.entries(listeners).map(([event, hear]) => host.ctx.on(event, hear, { global: true }))
  offs.push(link.onChange(changed))
  look()
  return () => {
    isOver = true
    clearTimeout(timer)
    for (const off of [...offs, offJobs]) off?.()
  }
}
