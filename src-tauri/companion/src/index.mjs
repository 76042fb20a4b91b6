// The plugin's entry. It exports no `inject`: naming a service that a profile lacks would stop DSH from starting.
import { join } from 'node:path'
import { Host } from './host.mjs'
import { operations } from './operations.mjs'
import { listen } from './server.mjs'

export const name = 'moorage-companion'

/** @param {import('./host.mjs').Context} ctx */
export function apply(ctx) {
  /** @param {unknown} error */
  const warn = (error) => ctx.logger?.warn(`${name}: ${error}`)
  try {
    ctx.inject(['workspaceRegistry'], (/** @type {import('./host.mjs').Context} */ scope) => {
      try {
        const hosts = join(scope.get('dshHomePath')(name), 'hosts')
        scope.effect(() => listen(hosts, operations(new Host(scope)), warn))
      } catch (error) {
        warn(error)
      }
    })
  } catch (error) {
    warn(error)
  }
}
