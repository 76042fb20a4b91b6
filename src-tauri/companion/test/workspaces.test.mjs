import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fakeDsh } from './fake.mjs'

const put = (id, path, title = id) => ({ kind: 'workspace', id, record: { path, title, createdAt: 'then' } })
const remove = (id) => ({ kind: 'workspace', id, record: null })
const listed = (dsh) => dsh.services.workspaceRegistry.list().map(({ id, path, title }) => [id, path, title])

test('one batch makes a workspace, fills it, removes the emptied one and orders the rest, and can be repeated', async () => {
  const dsh = fakeDsh()
  const place = { kind: 'place', id: 'b1', workspace: 'c', before: null }
  const edits = [{ kind: 'arrange', id: 'c', before: 'b' }, remove('b'), place, put('c', '/c'), put('a', '/new', 'New')]
  for (let round = 0; round < 2; round += 1) {
    await dsh.edit(...edits)
    assert.deepEqual(listed(dsh), [
      ['a', '/new', 'New'],
      ['c', '/c', 'c'],
    ])
    assert.deepEqual(dsh.members(), { a: ['a1', 'hidden', 'a2'], c: ['b1'] })
    assert.deepEqual([dsh.state.pendingMutation, dsh.reconnects], [undefined, 1])
  }
})

test('no record is stored that DSH would not start on', async () => {
  const dsh = fakeDsh()
  const before = listed(dsh)
  await assert.rejects(dsh.edit(put('c', '/a')), /another workspace has the folder/)
  await assert.rejects(dsh.edit(put('b', '/a')), /another workspace has the folder/)
  await assert.rejects(dsh.edit(put('c', '/c', null)), /not a workspace/)
  assert.deepEqual(listed(dsh), before)
})

test('a workspace whose last write fails leaves nothing behind', async (t) => {
  const dsh = fakeDsh()
  const [state, members, registry] = [dsh.state, dsh.members(), dsh.services.workspaceRegistry]
  const setState = t.mock.method(registry, 'setState')
  setState.mock.mockImplementationOnce(() => Promise.reject(new Error('disk full')), 1)
  await assert.rejects(dsh.edit(put('c', '/c')), /disk full/)
  assert.deepEqual(setState.mock.calls[0].arguments[0].pendingMutation, { operation: 'create', workspaceId: 'c' })
  assert.deepEqual([dsh.state, dsh.members(), registry.get('c')], [state, members, undefined])
})
