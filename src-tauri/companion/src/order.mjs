// An ordered list of ids in which each edit takes the same time, however long the list is.

/** @typedef {{ previous: string | null, next: string | null }} Link */

export class Order {
  /** @type {Map<string | null, Link>} A ring, in which null stands between the last id and the first. */
  #links = new Map([[null, { previous: null, next: null }]])

  /** @param {Iterable<string>} ids */
  constructor(ids) {
    for (const id of ids) if (!this.has(id)) this.put(id, null)
  }

  /** @param {string} id */
  has(id) {
    return this.#links.has(id)
  }

  /**
   * Puts `id` just before `before`, or last if that is not in the list.
   * @param {string} id
   * @param {string | null} before
   */
  put(id, before) {
    if (before === id && this.has(id)) return
    this.remove(id)
    const next = this.#links.has(before) ? before : null
    const { previous } = this.#link(next)
    this.#links.set(id, { previous, next })
    this.#link(previous).next = id
    this.#link(next).previous = id
  }

  /** @param {string} id */
  remove(id) {
    const link = this.#links.get(id)
    if (!link) return
    this.#link(link.previous).next = link.next
    this.#link(link.next).previous = link.previous
    this.#links.delete(id)
  }

  toArray() {
    const ids = []
    for (let id = this.#link(null).next; id !== null; id = this.#link(id).next) ids.push(id)
    return ids
  }

  /** @param {string | null} id One that is in the ring. */
  #link(id) {
    return /** @type {Link} */ (this.#links.get(id))
  }
}
