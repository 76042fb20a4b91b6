// Stands in for Tauri in Chromium, before the page's own scripts. bridge_shell.js answers.
if (location.protocol === 'http:') {
  const socket = new WebSocket(`ws://${location.host}/bridge/page`)
  const opened = new Promise((resolve) => socket.addEventListener('open', resolve))
  const asked = new Map()
  const listeners = []

  const ask = async (question) => {
    // Not a count, or a page that was reloaded could get the answers to the one before it.
    const id = crypto.randomUUID()
    await opened
    socket.send(JSON.stringify({ id, ...question }))
    return new Promise((resolve, reject) => asked.set(id, { resolve, reject }))
  }

  socket.addEventListener('message', ({ data }) => {
    const message = JSON.parse(data)
    if ('event' in message) {
      listeners.filter(({ name }) => name === message.event).forEach(({ handler }) => handler(message))
      return
    }
    const asker = asked.get(message.id)
    asked.delete(message.id)
    if ('error' in message) asker?.reject(message.error)
    else asker?.resolve(Uint8Array.fromBase64(message.base64).buffer)
  })

  window.__TAURI__ = {
    core: { invoke: (command, args) => ask({ command, args }) },
    event: {
      async listen(name, handler) {
        listeners.push({ name, handler })
        await ask({ listen: name })
      },
    },
  }
}
