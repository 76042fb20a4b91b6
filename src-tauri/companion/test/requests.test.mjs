import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Link } from '../src/link.mjs'
import { fakeDsh } from './fake.mjs'

const [OPEN_MS, RETRY_MS] = [2000, 250]
const QUESTIONS = [
  { id: 'q', question: 'Which?', options: [{ label: 'A' }, { label: 'B\ud800' }] },
  { id: 'r', question: 'Why?' },
]

function asking() {
  const dsh = fakeDsh()
  const pendingRemoteEvents = new Map()
  const given = []
  function settleRemoteEvent({ frame }, { value }) {
    pendingRemoteEvents.delete(frame.eventId)
    given.push(value)
  }
  dsh.services.typertGateway = { pendingRemoteEvents, settleRemoteEvent }
  const agent = dsh.load('a1')
  const log = (type, data) => agent.session.events.push({ type, data, time: agent.session.events.length })
  function ask(eventId, request) {
    const event = request.questions ? 'user-questions/request' : 'approval/request'
    pendingRemoteEvents.set(eventId, { frame: { eventId, event, agentId: 'a1', request } })
  }
  const listed = async () => (await dsh.call('status')).requests
  return { dsh, agent, log, ask, given, listed, answer: (id, response) => dsh.call('answer', { id, response }) }
}

test('an approval has every call of this step with its id, and none of an earlier step', async () => {
  const { log, ask, listed } = asking()
  log('tool/call', { callId: 'c', arguments: '{"command":"earlier"}' })
  log('step/start', {})
  log('tool/call', { callId: 'c', arguments: '{"command":"ls"}' })
  log('tool/call', { callId: 'other', arguments: '{"command":"pwd"}' })
  log('tool/ptc-dispatch-start', { callId: 'other', subCallId: 'c', arguments: { command: 'rm' } })
  log('approval/asked', { callId: 'c' })
  ask('e1', { toolName: 'bash', callId: 'c', reason: 'why' })
  const [{ id, sessionId, at, request }] = await listed()
  assert.deepEqual([id, sessionId, at, request.calls], ['e1', 'a1', 5, [{ command: 'ls' }, { command: 'rm' }]])
})

test('a request is answered once, however the answers race, and only by its own id', async () => {
  const { ask, given, answer } = asking()
  ask('e1', { toolName: 'bash' })
  await assert.rejects(answer('e0', { allow: true }), { code: 'gone' })
  await assert.rejects(answer('e1', { allow: 'yes' }), /no answer/)
  const raced = await Promise.allSettled([answer('e1', { allow: false }), answer('e1', { allow: true })])
  assert.deepEqual([raced.map(({ reason }) => reason?.code), given], [[undefined, 'gone'], ['rejected']])
})

test('options are given by their own labels, and only a plan can be allowed or rejected', async () => {
  const { ask, given, answer } = asking()
  ask('e1', { questions: QUESTIONS })
  const plan = { id: 'p', options: [{ label: 'Go' }, { label: 'Stay' }], intent: { kind: 'plan-review', approve: 'Go' } }
  ask('e2', { questions: [plan] })
  ask('e3', { questions: [plan] })
  ask('e4', { questions: [{ ...plan, options: plan.options.toReversed() }] })
  for (const allow of [true, false]) await assert.rejects(answer('e1', { allow }), /no answer/)
  await assert.rejects(answer('e1', { answers: [{ chosen: [0], text: '' }] }), /no answer/)
  const answers = [
    { chosen: [1], text: ' \n' },
    { chosen: [], text: 'So' },
  ]
  await answer('e1', { answers })
  await answer('e2', { allow: true })
  await answer('e3', { allow: false })
  await answer('e4', { allow: false })
  assert.deepEqual(
    given.flatMap((value) => value.answers),
    [
      { id: 'q', selected: ['B\ud800'] },
      { id: 'r', selected: [], custom: 'So' },
      { id: 'p', selected: ['Go'] },
      { id: 'p', selected: ['Stay'] },
      { id: 'p', selected: ['Stay'] },
    ],
  )
})

test('a timed question keeps its id when its time is up, and goes once a reply is queued', async () => {
  const { dsh, agent, log, ask, listed, answer } = asking()
  log('tool/call', { callId: 'c', name: 'ask_user_question' })
  ask('e1', { questions: [QUESTIONS[1]], wait: { callId: 'c', timed: true } })
  const [{ id }] = await listed()
  dsh.services.typertGateway.pendingRemoteEvents.clear()
  dsh.services.userQuestions = {
    continued: () => [{ callId: 'c', questions: [QUESTIONS[1]] }],
    answer: (_, callId) => agent.inbox.nextStep.push({ source: { callId } }) > 0,
  }
  await answer(id, { answers: [{ chosen: [], text: 'Late' }] })
  assert.deepEqual(await listed(), [])
})

test('a DSH whose requests cannot be listed still gives its status', async () => {
  const { dsh, listed } = asking()
  dsh.services.typertGateway.pendingRemoteEvents.set('odd', {})
  assert.equal(await listed(), null)
})

test('the page that last had the focus is the one that waits, is watched, and is told to open', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const [link, closing] = [new Link(), new AbortController()]
  const hear = (page, shown, focused) => link.hear({ page, shown, focused }, closing.signal)
  assert.equal(await link.show('a'), false)
  const first = hear('one', 'a', false)
  assert.deepEqual([await hear('two', 'b', false), link.watched()], [{ rest: true }, null])
  const second = hear('two', 'b', true)
  assert.deepEqual([await first, link.watched()], [{ rest: true }, 'b'])

  const shown = link.show('c')
  assert.deepEqual(await second, { open: 'c' })
  t.mock.timers.tick(OPEN_MS - 1)
  hear('two', 'c', true)
  assert.equal(await shown, true)
  const asleep = link.show('d')
  t.mock.timers.tick(OPEN_MS)
  assert.equal(await asleep, false)

  hear('two', 'c', true)
  closing.abort()
  assert.equal(link.watched(), null)
})

test('the route is taken once the version before lets go of it, unless this one has gone too', (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  function serve() {
    const register = t.mock.fn(() => assert.fail('already registered'))
    const served = { register: register.mock }
    const scope = { connection: { fetch: { register } }, effect: (start) => (served.unload = start()) }
    new Link({ ctx: { inject: (_, apply) => apply(scope) } }).serve()
    return served
  }
  const [staying, going] = [serve(), serve()]
  t.mock.timers.tick(RETRY_MS)
  going.unload()
  staying.register.mockImplementation(() => {})
  for (let round = 0; round < 3; round += 1) t.mock.timers.tick(RETRY_MS)
  assert.deepEqual([staying.register.callCount(), going.register.callCount()], [3, 2])
})
