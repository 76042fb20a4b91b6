// A scripted stand-in for the chat-completions endpoint. ../README.md lists the keywords.
import { createServer } from 'node:http'
import { once } from 'node:events'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { objection } from './objection.mjs'

const TOOL_CALLS = {
  write: ['write', { file_path: 'notes.txt', content: 'written by the rig\n' }],
  tool: ['bash', { command: 'pwd', description: 'Print the working directory' }],
  look: ['read_image', { file_path: 'picture.png' }],
  one: ['bash', { command: 'echo uno', description: 'Count to one' }],
  two: ['bash', { command: 'echo dos', description: 'Count to two' }],
  spill: ['bash', { command: 'seq 1 12000', description: 'Print many lines' }],
  approval: ['bash', {
    command: 'echo approved', description: 'Print a word',
    sandbox_permissions: 'danger-full-access', justification: 'The test needs an approval request.',
  }],
  ask: ['ask_user_question', {
    questions: [{ id: 'colour', question: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }],
  }],
  plan: ['exit_plan_mode', { plan: '# Test plan\n\n1. Change nothing.\n2. Report.' }],
  subagent: ['subagent', { description: 'Count the files', prompt: 'Child task: count the files', run_in_background: false }],
  subfork: ['subagent_fork', { description: 'Second opinion', prompt: 'Child task: review the above' }],
}

const textOf = ({ content }) =>
  typeof content === 'string' ? content : (content ?? []).map(part => part.text ?? '').join('')

function purposeOf(req, body) {
  if (req.headers['x-deepseek-harness-compact']) return 'compaction'
  return body.tools?.length ? 'turn' : 'title'
}

/** Decides one response. Only input after the last assistant message steers it. */
function script({ purpose, messages }, serial) {
  if (purpose === 'compaction') return { text: 'Summary: the earlier turns were small talk.' }
  if (purpose === 'title') {
    const first = /"text":"((?:[^"\\]|\\.)*)"/.exec(textOf(messages.at(-1)))?.[1] ?? 'Untitled'
    return { text: first.replace(/\[.*?\]|\\./g, ' ').trim().slice(0, 40) || 'Untitled' }
  }
  const fresh = messages.slice(messages.findLastIndex(m => m.role === 'assistant') + 1)
  // A turn that was stopped leaves its result behind, before the next prompt.
  const lastResult = fresh.findLastIndex(m => m.role === 'tool')
  const asksAgain = fresh.slice(lastResult + 1).some(m => textOf(m).startsWith('[call '))
  if (lastResult >= 0 && !asksAgain) return { text: `Reply ${serial}: the tool call is finished.` }
  // DSH sends context of its own as user messages. A failed turn leaves its prompt behind, so take the last.
  const prompts = fresh.filter(m => m.role === 'user').map(textOf)
  const prompt = prompts.findLast(text => !/^(<system-reminder>|Current runtime context)/.test(text)) ?? ''
  const call = /\[call (\S+) (\{.*\})\]/s.exec(prompt)
  if (call) return { calls: [[call[1], JSON.parse(call[2])]] }
  const words = new Map([...prompt.matchAll(/\[(\w+)(?::(\d+))?\]/g)].map(m => [m[1], Number(m[2] ?? 0)]))
  const plain = prompt.replace(/\[.*?\]/g, '').trim().slice(0, 200)
  const calls = [...words.keys()].filter(word => Object.hasOwn(TOOL_CALLS, word)).map(word => TOOL_CALLS[word])
  const filler = 'Lorem ipsum dolor sit amet 你好. '.repeat(words.has('long') ? words.get('long') || 200 : 0)
  return {
    calls,
    text: calls.length ? '' : `Reply ${serial}: ${plain} ${filler}`.trim(),
    reasoning: words.has('reason') ? `Let me think about this first: ${plain}` : '',
    status: words.has('error') ? words.get('error') || 400 : 0,
    hang: words.has('hang'),
  }
}

async function respond(res, step, request) {
  if (step.status) {
    res.writeHead(step.status, { 'content-type': 'application/json' })
    return res.end(JSON.stringify({ error: { message: step.message ?? 'scripted model failure', type: 'mock_error' } }))
  }
  res.writeHead(200, { 'content-type': 'text/event-stream' })
  const send = (delta, finish_reason = null, usage) =>
    res.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`)
  const pieces = text => text?.match(/.{1,8}/gsu) ?? [] // small deltas make DSH write packed rows
  for (const piece of pieces(step.reasoning)) send({ reasoning_content: piece })
  for (const piece of pieces(step.text)) send({ content: piece })
  for (const [index, [name, args]] of (step.calls ?? []).entries()) {
    const id = `call_${crypto.randomUUID().slice(0, 8)}`
    send({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] })
    for (const piece of pieces(JSON.stringify(args))) send({ tool_calls: [{ index, function: { arguments: piece } }] })
  }
  while (step.hang && !res.destroyed) { res.write(': still thinking\n\n'); await sleep(1000) }
  const prompt_tokens = Math.ceil(JSON.stringify(request.messages).length / 4)
  const usage = { prompt_tokens, completion_tokens: pieces(step.text).length + 1, prompt_cache_hit_tokens: prompt_tokens >> 1 }
  send({}, step.calls?.length ? 'tool_calls' : 'stop', usage)
  res.end('data: [DONE]\n\n')
}

export async function startMock() {
  const requests = []
  let isPlain = false
  const server = createServer(async (req, res) => {
    if (req.url.startsWith('/turns/')) {
      return res.end(JSON.stringify(requests.filter(r => r.purpose === 'turn' && req.url === `/turns/${r.sessionId}`)))
    }
    if (req.url === '/plain') {
      isPlain = true
      return res.end('null')
    }
    const body = req.url === '/chat/completions' && await json(req).catch(() => null)
    if (!Array.isArray(body?.messages)) return res.writeHead(404).end()
    const request = {
      sessionId: req.headers['x-deepseek-harness-session-id'],
      purpose: purposeOf(req, body),
      model: body.model,
      tools: (body.tools ?? []).map(tool => tool.function.name),
      messages: body.messages,
    }
    requests.push(request)
    const refused = objection(body.messages)
    if (refused) return respond(res, { status: 400, message: `The request has ${refused}.` })
    if (isPlain) return respond(res, { text: 'Noted.' }, request)
    await respond(res, script(request, requests.filter(r => r.purpose === 'turn').length), request)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => { server.close(); server.closeAllConnections() }
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close }
}
