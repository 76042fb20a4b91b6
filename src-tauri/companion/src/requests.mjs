// What DSH waits for the user to answer. This only reads and settles what DSH holds, so it cannot block DSH's own prompts.
import { Refusal } from './host.mjs'

/** @typedef {import('./host.mjs').Host} Host */
/** @typedef {import('./host.mjs').Service} Service */
/** @typedef {{ allow?: boolean, answers?: { chosen: number[], text: string }[] }} Response */
/**
 * @typedef {object} Held
 * @property {string} sessionId
 * @property {string} [key] DSH's own id for it. A timed question has one only until its time is up.
 * @property {string} [timedCall]
 * @property {Service} request
 * @property {(value: unknown) => boolean | Promise<boolean>} settle False if it no longer waits.
 */

export const ASKING_EVENTS = ['approval/request', 'user-questions/request']
const CALLS = ['tool/call', 'tool/ptc-dispatch-start', 'tool/code-dispatch-start']
const ASKING_TOOLS = ['ask_user_question', 'exit_plan_mode']

/** @param {Host} host */
const hasGateway = (host) => host.has('typertGateway', 'settleRemoteEvent')
/** @param {Host} host */
export const canAnswer = (host) =>
  hasGateway(host) ? host.get('typertGateway').pendingRemoteEvents.size >= 0 : host.get('apiProxy').events.mux

/**
 * @param {Host} host
 * @returns {Held[]}
 */
function inGateway(host) {
  const gateway = host.get('typertGateway')
  return [...gateway.pendingRemoteEvents.values()]
    .filter(({ frame }) => ASKING_EVENTS.includes(frame.event))
    .map((entry) => ({
      sessionId: entry.frame.agentId,
      key: entry.frame.eventId,
      timedCall: entry.frame.request.wait?.timed ? entry.frame.request.wait.callId : undefined,
      request: entry.frame.request,
      settle(value) {
        // The gateway does not check that it still waits.
        if (gateway.pendingRemoteEvents.get(entry.frame.eventId) !== entry) return false
        gateway.settleRemoteEvent(entry, { kind: 'result', value })
        return true
      },
    }))
}

/**
 * Timed questions that the model has gone on without, and that no reply is on its way to.
 * @param {Host} host
 * @returns {Held[]}
 */
function timedOut(host) {
  if (!host.has('userQuestions', 'continued', 'answer')) return []
  const service = host.get('userQuestions')
  const agents = host.loaded().flatMap(({ id }) => host.agent(id) ?? [])
  return agents.flatMap((agent) => {
    /** @type {Service[]} */
    const open = service.continued(agent)
    /** @param {string} callId */
    const hasReply = (callId) =>
      service.queuedReplies?.get(agent.session)?.has(callId) ||
      [...agent.inbox.nextTurn, ...agent.inbox.nextStep].some(({ source }) => source.callId === callId)
    return open
      .filter(({ callId }) => !hasReply(callId))
      .map(({ callId, questions }) => ({
        sessionId: agent.session.id,
        timedCall: callId,
        request: { questions },
        settle: (/** @type {unknown} */ value) => !hasReply(callId) && service.answer(agent, callId, value),
      }))
  })
}

/**
 * 0.1.0 keeps them to itself, and tells them to each page that connects. This connects, and leaves at once.
 * @param {Host} host
 */
async function inProxy(host) {
  const proxy = host.get('apiProxy')
  /** @type {Held[]} */
  const held = []
  for await (const { rpcId, payload } of proxy.events.mux({}, AbortSignal.abort())) {
    const { type, sessionId, approvalId } = payload
    if (type !== 'approval/requested' && type !== 'question/requested') continue
    /** @param {unknown} given */
    const settle = async (given) => {
      const value = approvalId ? { sessionId, approvalId, outcome: given } : { sessionId, answer: given }
      const { accepted, reason } = await proxy.respond({ rpcId, result: { ok: true, value } })
      if (reason === 'bad-response') throw new Error('DSH does not take this answer')
      return accepted
    }
    held.push({ sessionId, key: rpcId, request: payload, settle })
  }
  return held
}

/** @param {unknown} stored A call's arguments. DSH stores the model's as text. */
function parsed(stored) {
  try {
    return typeof stored === 'string' ? JSON.parse(stored) : stored
  } catch {
    return stored
  }
}

/**
 * When it was asked, and for an approval the arguments of its call, which only the conversation's events have.
 * @param {Service[]} events
 * @param {Held} held
 */
function factsOf(events, { request, timedCall }) {
  const callId = timedCall ?? request.callId
  /** @param {Service} event */
  const isItsCall = ({ type, data }) =>
    CALLS.includes(type) &&
    (callId === undefined ? ASKING_TOOLS.includes(data.name) : (data.subCallId ?? data.callId) === callId)
  const step = events.slice(events.findLastIndex(({ type }) => type === 'step/start') + 1)
  if (request.questions) {
    // Only a timed question outlasts its step.
    return { at: (timedCall === undefined ? step : events).findLast(isItsCall)?.time ?? Date.now(), calls: [] }
  }
  const asked = step.findLast(({ type, data }) => type === 'approval/asked' && data.callId === callId)
  // A model can give two calls one id, and then either may be the one.
  const calls = callId === undefined ? [] : step.filter(isItsCall).map(({ data }) => parsed(data.arguments))
  return { at: asked?.time ?? Date.now(), calls }
}

/**
 * What DSH is to be given. Options are named by their place, since a label need not survive being displayed.
 * @param {Service} request
 * @param {Response} response
 */
function valueFor({ questions }, { allow, answers }) {
  if (!questions && typeof allow === 'boolean') return allow ? 'allowed-once' : 'rejected'
  const [first] = questions ?? []
  if (typeof allow === 'boolean' && questions.length === 1 && first.intent?.kind === 'plan-review') {
    /** @type {string[]} */
    const labels = (first.options ?? []).map((/** @type {Service} */ { label }) => label)
    const others = labels.filter((label) => label !== first.intent.approve)
    return { answers: [{ id: first.id, selected: allow ? [first.intent.approve] : others.slice(0, 1) }] }
  }
  if (!questions || answers?.length !== questions.length) throw new Error('that is no answer to this request')
  return {
    answers: /** @type {Required<Response>['answers']} */ (answers).map(({ chosen, text }, at) => ({
      id: questions[at].id,
      selected: chosen.map((option) => questions[at].options[option].label),
      ...(text.trim() ? { custom: text } : {}),
    })),
  }
}

export class Requests {
  #host
  /** @type {WeakMap<object, ReturnType<typeof factsOf>>} By a request's questions, or by the request. */
  #facts = new WeakMap()

  /** @param {Host} host */
  constructor(host) {
    this.#host = host
  }

  async list() {
    return (await this.#waiting()).map(({ id, at, calls, held: { sessionId, request } }) => {
      const { toolName, reason, questions } = request
      return { id, sessionId, at, request: { toolName, reason, questions, calls } }
    })
  }

  /** @param {{ id: string, response: Response }} answer */
  async answer({ id, response }) {
    const held = (await this.#waiting()).find((each) => each.id === id)?.held
    if (!(await held?.settle(valueFor(held.request, response)))) throw new Refusal('gone', 'it no longer waits')
  }

  async #waiting() {
    const host = this.#host
    const all = hasGateway(host) ? [...inGateway(host), ...timedOut(host)] : await inProxy(host)
    return all.map((held) => {
      const key = held.request.questions ?? held.request
      const facts = this.#facts.get(key) ?? factsOf(host.events(held.sessionId), held)
      this.#facts.set(key, facts)
      // A timed question stays the same request when its time is up.
      const id = held.timedCall === undefined ? held.key : `${held.sessionId}/${held.timedCall}/${facts.at}`
      return { id, held, ...facts }
    })
  }
}
