// Runs in the app's own webview, in place of its page, and does there what bridge_page.js asks of Tauri.
window.bridge = {
  /** Resolves once it is connected. */
  connect(address) {
    const { core, event } = window.__TAURI__
    const socket = new WebSocket(address)
    const send = (message) => socket.send(JSON.stringify(message))
    const heard = new Map()
    const listen = (name) => {
      if (!heard.has(name)) heard.set(name, event.listen(name, send))
      return heard.get(name).then(() => [])
    }

    socket.addEventListener('message', ({ data }) => {
      const { id, command, args, listen: name } = JSON.parse(data)
      const reply = name ? listen(name) : core.invoke(command, args)
      reply.then(
        (bytes) => send({ id, base64: this.base64(bytes) }),
        (error) => send({ id, error }),
      )
    })
    return new Promise((resolve, reject) => {
      socket.addEventListener('open', () => resolve())
      socket.addEventListener('error', () => reject(new Error('the bridge refused the connection')))
    })
  },

  /** One of the files that are built into the program, with the headers that Tauri serves it with. */
  async file(path) {
    const response = await fetch(path)
    const base64 = this.base64(await response.arrayBuffer())
    return { status: response.status, headers: Object.fromEntries(response.headers), base64 }
  },

  base64(buffer) {
    const bytes = new Uint8Array(buffer)
    const pieces = []
    // A call takes only so many arguments.
    for (let at = 0; at < bytes.length; at += 8192) {
      pieces.push(String.fromCharCode.apply(null, bytes.subarray(at, at + 8192)))
    }
    return btoa(pieces.join(''))
  },
}
