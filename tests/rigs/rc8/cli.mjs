// The rig's verbs. Each prints one line of JSON; a failure goes to stderr and exits with 1.
import { resolve } from 'node:path'
import { startHost } from './host.mjs'
import { populate } from './populate.mjs'

const print = value => new Promise(done => process.stdout.write(`${JSON.stringify(value)}\n`, done))

// Exit handlers end the host and remove scratch directories.
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => process.exit(1))

/** Runs until stdin closes, so the host cannot outlive the test that started it. */
async function serve(home, patches) {
  const host = await startHost(home, { patches: patches.map(file => resolve(file)), tmp: `${home}.rig/tmp` })
  host.frames = null
  process.stdin.on('end', () => host.stop()).resume()
  await print({ url: host.url, mock: host.mock.url, pid: host.child.pid })
  await host.exited
}

async function main(verb, home, ...patches) {
  if (verb === 'setup') return print({ node: process.execPath })
  if (verb === 'serve' && home) return serve(resolve(home), patches)
  if (verb === 'populate' && home) return print(await populate(resolve(home)))
  throw new Error('usage: rig setup | rig serve HOME [PATCH]... | rig populate HOME')
}

try {
  await main(...process.argv.slice(2))
  process.exit(0)
} catch (error) {
  console.error(`rig: ${error.message}`)
  process.exit(1)
}
