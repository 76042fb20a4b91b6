import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fakeDsh } from './fake.mjs'

const [SETTLE_MS, AGAIN_MS, SAMPLE_MS] = [20, 150, 3000]

/** `after` lets time pass, and gives the holds of each status that was pushed since it was last called. */
async function watch(t, dsh) {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const pushed = []
  const end = (await dsh.call('watch')).start((_, { loaded }) => pushed.push(loaded.map(({ holds }) => holds)))
  const after = async (ms) => {
    await new Promise(setImmediate)
    t.mock.timers.tick(ms)
    await new Promise(setImmediate)
    return pushed.splice(0)
  }
  return { after, end }
}

test('a burst of events is one push, and a status that is the same is none', async (t) => {
  const dsh = fakeDsh()
  const { after, end } = await watch(t, dsh)
  assert.deepEqual(await after(0), [[]])
  const agent = dsh.load('a1')
  dsh.ctx.emit('session/created', agent.session)
  agent.status = 'running'
  dsh.ctx.emit('agent/status', { agent })
  assert.deepEqual([await after(SETTLE_MS - 1), await after(1)], [[], [[['turn']]]])
  dsh.ctx.emit('agent/status', { agent })
  assert.deepEqual(await after(SAMPLE_MS), [])

  end()
  agent.status = 'idle'
  assert.deepEqual([await after(SAMPLE_MS), dsh.listeners.size], [[], 0])
})

test('it samples only while a conversation is loaded, and outlives a status that fails', async (t) => {
  const dsh = fakeDsh()
  const { after } = await watch(t, dsh)
  const list = t.mock.method(dsh.services.sessions, 'list')
  assert.deepEqual([await after(10 * SAMPLE_MS), list.mock.callCount()], [[[]], 0])

  const agent = dsh.load('a1')
  dsh.ctx.emit('session/created', agent.session)
  assert.deepEqual(await after(SETTLE_MS), [[[]]])
  assert.deepEqual(await after(AGAIN_MS), [])
  agent.phase = { kind: 'maintenance' }
  list.mock.mockImplementationOnce(() => assert.fail('on purpose'))
  assert.deepEqual([await after(SAMPLE_MS), await after(SAMPLE_MS - 1), await after(1)], [[], [], [[['turn']]]])
})

test('jobs are followed in the way of each release, also when their service is replaced', async (t) => {
  const dsh = fakeDsh()
  dsh.load('a1')
  const { jobs } = dsh.services
  dsh.services.jobs = { ...jobs, onJobsChanged: (hear) => dsh.ctx.on('earlier', hear) }
  const { after, end } = await watch(t, dsh)
  await after(0)
  dsh.jobs.push({ id: 'job', owner: 'a1', status: 'running' })
  dsh.ctx.emit('earlier', {})
  assert.deepEqual(await after(SETTLE_MS), [[['job']]])

  dsh.services.jobs = { ...jobs, events: { subscribe: (_, hear) => dsh.ctx.on('later', hear) } }
  dsh.ctx.emit('internal/service', 'jobs')
  assert.deepEqual(await after(SETTLE_MS), [])
  dsh.jobs[0].status = 'completed'
  dsh.ctx.emit('later', { type: 'output' })
  assert.deepEqual(await after(SETTLE_MS), [])
  dsh.ctx.emit('later', { type: 'settled' })
  assert.deepEqual(await after(SETTLE_MS), [[[]]])
  end()
  assert.equal(dsh.listeners.size, 0)
})

test('a request is pushed as it is asked, and what comes just after an event is too', async (t) => {
  const dsh = fakeDsh()
  const agent = dsh.load('a1')
  const { after } = await watch(t, dsh)
  await after(0)
  for (const [event, ...args] of [
    ['approval/request', {}],
    ['user-questions/request', {}],
    ['session/event', {}, { type: 'approval/decided' }],
    ['session/event', {}, { type: 'tool/result' }],
  ]) {
    agent.status = agent.status === 'idle' ? 'running' : 'idle'
    dsh.ctx.emit(event, ...args)
    assert.equal((await after(SETTLE_MS)).length, 1, event)
  }
  agent.status = 'running'
  dsh.ctx.emit('session/event', {}, { type: 'assistant/chunk' })
  assert.deepEqual([await after(AGAIN_MS - 1), await after(1)], [[], [[['turn']]]])
})
