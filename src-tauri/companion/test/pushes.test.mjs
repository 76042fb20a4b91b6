import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fakeDsh } from './fake.mjs'

const [SETTLE_MS, SAMPLE_MS] = [20, 3000]

/** `after` lets time pass, and gives the holds of each status that was pushed since it was last called. */
async function watch(t, dsh) {
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const pushed = []
  const end = (await dsh.call('watch')).start((_, { loaded }) => pushed.push(loaded.map(({ holds }) => holds)))
  const after = (ms) => {
    t.mock.timers.tick(ms)
    return pushed.splice(0)
  }
  return { after, end }
}

test('a burst of events is one push, and a status that is the same is none', async (t) => {
  const dsh = fakeDsh()
  const { after, end } = await watch(t, dsh)
  assert.deepEqual(after(0), [[]])
  const agent = dsh.load('a1')
  dsh.ctx.emit('session/created', agent.session)
  agent.status = 'running'
  dsh.ctx.emit('agent/status', { agent })
  assert.deepEqual([after(SETTLE_MS - 1), after(1)], [[], [[['turn']]]])
  dsh.ctx.emit('agent/status', { agent })
  assert.deepEqual(after(SAMPLE_MS), [])

  end()
  agent.status = 'idle'
  assert.deepEqual([after(SAMPLE_MS), dsh.listeners.size], [[], 0])
})

test('it samples only while a conversation is loaded, and outlives a status that fails', async (t) => {
  const dsh = fakeDsh()
  const { after } = await watch(t, dsh)
  const list = t.mock.method(dsh.services.sessions, 'list')
  assert.deepEqual([after(10 * SAMPLE_MS), list.mock.callCount()], [[[]], 0])

  const agent = dsh.load('a1')
  dsh.ctx.emit('session/created', agent.session)
  assert.deepEqual(after(SETTLE_MS), [[[]]])
  agent.phase = { kind: 'maintenance' }
  list.mock.mockImplementationOnce(() => assert.fail('on purpose'))
  assert.deepEqual([after(SAMPLE_MS), after(SAMPLE_MS - 1), after(1)], [[], [], [[['turn']]]])
})

test('jobs are followed in the way of each release, also when their service is replaced', async (t) => {
  const dsh = fakeDsh()
  dsh.load('a1')
  const { jobs } = dsh.services
  dsh.services.jobs = { ...jobs, onJobsChanged: (hear) => dsh.ctx.on('earlier', hear) }
  const { after, end } = await watch(t, dsh)
  dsh.jobs.push({ id: 'job', owner: 'a1', status: 'running' })
  dsh.ctx.emit('earlier', {})
  assert.deepEqual(after(SETTLE_MS), [[[]], [['job']]])

  dsh.services.jobs = { ...jobs, events: { subscribe: (_, hear) => dsh.ctx.on('later', hear) } }
  dsh.ctx.emit('internal/service', 'jobs')
  assert.deepEqual(after(SETTLE_MS), [])
  dsh.jobs[0].status = 'completed'
  dsh.ctx.emit('later', { type: 'output' })
  assert.deepEqual(after(SETTLE_MS), [])
  dsh.ctx.emit('later', { type: 'settled' })
  assert.deepEqual(after(SETTLE_MS), [[[]]])
  end()
  assert.equal(dsh.listeners.size, 0)
})
