// Runs in DSH's page: opens the conversation that Moorage names, and says which one the user is looking at.
// An error while it loads would stop the page, so it names no service that it needs, and looks for each.
window.__ModuleLoader__.load({
  id: 'moorage-companion',
  factory: () => {
    const FRAGMENT = /^#session=(.+)$/
    /** How long a page that the host did not keep waits before it asks again. */
    const REST_MS = 5000

    /** @param {any} ctx */
    function follow(ctx) {
      const { sessions, uiWorkspace: ui } = ctx
      const page = String(Math.random())
      const ended = new AbortController()
      const shown = () => ui.selection?.getSnapshot().sessionId ?? sessions.list.getSnapshot().current ?? null
      /** @param {string} id */
      const isListed = (id) => Object.hasOwn(sessions.list.getSnapshot().byId, id)
      /** @param {string} id */
      const open = (id) => (ui.openSession ? ui.openSession(id) : sessions.open(id))

      /** @type {string | undefined} To be opened once the list has it. */
      let wanted
      /** @type {string | undefined} Closed to unlock it, and to be opened again once the page has let go of it. */
      let closed
      const tried = new WeakSet()
      let told = ''
      let asking = new AbortController()
      /** @type {ReturnType<typeof setTimeout> | undefined} */
      let rest

      /**
       * The page's state of a conversation, if it has heard of its deletion. That locks its input box for good.
       * @param {string | undefined} id
       */
      function locked(id) {
        const state = id && sessions.binding(id)?.session
        return state?.getSnapshot().removed ? state : undefined
      }

      /** Has the page forget that state, so that a restored conversation starts afresh. */
      function unlock() {
        // 0.1.x keeps the state of the last one shown, and shows it again by itself when it is back.
        if (sessions.pruneScopes) {
          if (!locked(sessions.watched) || isListed(sessions.watched)) return
          sessions.watched = undefined
          return sessions.pruneScopes()
        }
        const id = shown()
        const state = isListed(id) && locked(id)
        if (state && !tried.has(state)) {
          tried.add(state)
          closed = id
          ui.clearMain()
        } else if (closed && (id || !locked(closed))) {
          if (!id) wanted ??= closed
          closed = undefined
        }
      }

      function reconcile() {
        unlock()
        if (wanted && isListed(wanted) && wanted !== closed) {
          const id = wanted
          wanted = undefined
          open(id)
        }
      }

      async function report() {
        const body = JSON.stringify({ page, shown: shown(), focused: document.hasFocus() && !document.hidden })
        if (body === told || ended.signal.aborted) return
        const [earlier, own] = [asking, new AbortController()]
        told = body
        asking = own
        earlier.abort()
        clearTimeout(rest)
        const signal = AbortSignal.any([own.signal, ended.signal])
        const order = await fetch('api/moorage-companion', { method: 'POST', body, signal })
          .then((response) => response.json())
          .catch(() => ({}))
        if (signal.aborted) return
        const askAgain = () => {
          told = ''
          look()
        }
        if (typeof order.open !== 'string') {
          rest = setTimeout(askAgain, REST_MS)
          return
        }
        wanted = order.open
        window.focus()
        askAgain()
      }

      /** Outside the store's own notification, which must not see a change or an error of ours. */
      function look() {
        Promise.resolve()
          .then(() => ended.signal.aborted || reconcile())
          .finally(report)
          .catch((error) => console.warn('moorage-companion:', error))
      }

      function readLink() {
        const named = FRAGMENT.exec(location.hash)
        if (named) {
          wanted = new URLSearchParams(`id=${named[1]}`).get('id') ?? undefined
          // Or a reload would lead back to it.
          history.replaceState(history.state, '', location.pathname + location.search)
        }
        look()
      }

      const { signal } = ended
      window.addEventListener('hashchange', readLink, { signal })
      window.addEventListener('focus', look, { signal })
      window.addEventListener('blur', look, { signal })
      document.addEventListener('visibilitychange', look, { signal })
      const offs = [sessions.list, ui.selection].map((store) => store?.subscribe(look))
      readLink()
      return () => {
        ended.abort()
        clearTimeout(rest)
        for (const off of offs) off?.()
      }
    }

    return {
      /** @param {any} ctx */
      apply(ctx) {
        ctx.inject(['sessions', 'uiWorkspace'], (/** @type {any} */ scope) => {
          try {
            scope.effect(() => follow(scope))
          } catch (error) {
            console.warn('moorage-companion:', error)
          }
        })
      },
    }
  },
})
