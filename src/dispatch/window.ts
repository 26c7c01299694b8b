import type { Job } from "./attempt.ts";
import type { Capacity } from "./capacity.ts";

const jobOverheadBytes = 300;
const sizeOf = (job: Job): number => job.body.length + jobOverheadBytes;

/** The deliveries that one lane has in hand. Each is waiting, then being sent, then being recorded. */
export class Window {
  waiting: Job[] = [];
  sends = 0;
  unrecorded = 0;
  readonly #heldIds = new Set<number>();
  #bytes = 0;

  constructor(private readonly capacity: Capacity) {}

  get isEmpty(): boolean {
    return this.#heldIds.size === 0;
  }

  get roomBytes(): number {
    return this.capacity.roomFor(this.#bytes);
  }

  get maySend(): boolean {
    return this.capacity.maySend(this.sends, this.unrecorded);
  }

  heldIds(): number[] {
    return [...this.#heldIds];
  }

  hasRoomFor(job: Job): boolean {
    return this.#bytes === 0 || sizeOf(job) <= this.roomBytes;
  }

  /** Whether enough has gone, by count and by size, for a page to be worth reading. */
  isLow(maxWaiting: number): boolean {
    if (this.waiting.length === 0) return this.sends === 0 || this.roomBytes > 0;
    return this.waiting.length <= maxWaiting / 4 && this.roomBytes >= this.#bytes;
  }

  isInFlight(id: number): boolean {
    return this.#heldIds.has(id) && !this.waiting.some((job) => job.id === id);
  }

  add(job: Job): void {
    if (this.#heldIds.has(job.id)) return;
    this.#heldIds.add(job.id);
    this.waiting.push(job);
    this.#addBytes(sizeOf(job));
  }

  dropWaiting(): void {
    for (const job of this.waiting) {
      this.#heldIds.delete(job.id);
      this.#addBytes(-sizeOf(job));
    }
    this.waiting = [];
  }

  startSending(): Job {
    this.sends++;
    this.capacity.sends++;
    return this.waiting.shift() as Job;
  }

  startRecording(job: Job): void {
    this.sends--;
    this.capacity.sends--;
    this.unrecorded++;
    this.capacity.unrecorded++;
    this.#addBytes(-sizeOf(job));
  }

  release(id: number): void {
    this.unrecorded--;
    this.capacity.unrecorded--;
    this.#heldIds.delete(id);
  }

  #addBytes(bytes: number): void {
    if (this.#bytes === 0) this.capacity.holdingLanes++;
    this.#bytes += bytes;
    this.capacity.heldBytes += bytes;
    if (this.#bytes === 0) this.capacity.holdingLanes--;
  }
}
