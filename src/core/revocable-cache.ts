import { LRUCache } from "lru-cache";

/** A bounded cache of successful look-ups, which a commit can empty without racing the look-ups under way. */
export class RevocableCache<K extends string | number, V extends object | number> {
  #entries: LRUCache<K, V>;

  constructor(private readonly maxSize: number) {
    this.#entries = this.#newEntries();
  }

  async get(key: K, load: () => Promise<V | null>): Promise<V | null> {
    // A look-up that `clear` overtakes fills the entries that were thrown away.
    const entries = this.#entries;
    const cached = entries.get(key);
    if (cached !== undefined) return cached;
    const value = await load();
    if (value !== null) entries.set(key, value);
    return value;
  }

  clear(): void {
    this.#entries = this.#newEntries();
  }

  // Sized by `maxSize`, since `max` would allocate all the room at once.
  #newEntries(): LRUCache<K, V> {
    return new LRUCache({ maxSize: this.maxSize, sizeCalculation: () => 1 });
  }
}
