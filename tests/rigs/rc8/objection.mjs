// Why a real provider would answer HTTP 400. ../wheels/wire.py has the same rules.
const isText = value => typeof value === 'string'

const hasHalfACharacter = value =>
  isText(value) ? !value.isWellFormed() : Object.values(value ?? {}).some(hasHalfACharacter)

export function objection(messages) {
  if (hasHalfACharacter(messages)) return 'a lone surrogate'
  const waiting = new Set()
  for (const { role, content, reasoning_content: reasoning, tool_calls: calls = [], tool_call_id: answered } of messages) {
    if (role === 'tool') {
      if (!waiting.delete(answered)) return 'a result without its call'
      continue
    }
    if (role !== 'system' && !content?.length && !reasoning && !calls.length) return `an empty ${role} message`
    const texts = Array.isArray(content) ? content.filter(part => part.type === 'text').map(part => part.text) : []
    if (![...texts, ...calls.flatMap(call => [call.id, call.function.arguments])].every(isText)) return 'a value of the wrong type'
    if (waiting.size) return 'a call without its result'
    if (!calls.every(call => isText(call.function.name) && call.function.name)) return 'a nameless call'
    for (const call of calls) waiting.add(call.id)
    if (waiting.size < calls.length) return 'a repeated call id'
  }
  return waiting.size ? 'a call without its result' : null
}
