import type { DocumentNode } from "graphql";
import { unauthenticated } from "../../access/authenticator.ts";
import { getOrAdd } from "../../core/collections.ts";
import { limitExceeded, unavailable } from "../../core/errors.ts";
import { formatCount, limits } from "../../core/limits.ts";
import type { DeliveryChange, FeedFilter } from "../../deliveries/live-feed.ts";
import type { Services } from "../services.ts";
import { type Answer, refusal } from "./answers.ts";
import { ChangeAnswers, type Selection } from "./change-answers.ts";
import type { Outbox } from "./outbox.ts";
import type { Turns } from "./turns.ts";

/** Why the server ended a subscription. `missed` also covers shutting down: the client should come back. */
export type Interruption = "revoked" | "missed";

export interface LiveAnswers extends AsyncGenerator<Answer, void, undefined> {
  /** Transports set this, to end the connection in their own way. */
  onInterrupt(reason: Interruption): void;
}

export interface SubscriptionRequest extends Selection {
  filter: FeedFilter;
  query: string;
}

interface Open {
  query: string;
  document: DocumentNode;
  interrupt(reason: Interruption): void;
}

const done = { done: true, value: undefined } as const;

/** Returns the syntax tree to keep: a tree is large, so a key's subscriptions with one query share theirs. */
function admit(siblings: Set<Open>, { query, args }: SubscriptionRequest): DocumentNode {
  if (siblings.size >= limits.subscriptionsPerKey)
    throw limitExceeded(
      `A key may have at most ${formatCount(limits.subscriptionsPerKey)} subscriptions open.`,
    );
  const queries = new Set<string>();
  for (const sibling of siblings) {
    if (sibling.query === query) return sibling.document;
    queries.add(sibling.query);
  }
  if ([...queries].reduce((sum, { length }) => sum + length, query.length) <= limits.subscriptionTextPerKey)
    return args.document;
  throw limitExceeded(
    `The different queries of a key's subscriptions may total ${formatCount(limits.subscriptionTextPerKey)} characters. ` +
      "Use one query with variables.",
  );
}

export class Subscriptions {
  readonly #byKey = new Map<number, Set<Open>>();
  readonly #answers: ChangeAnswers;

  constructor(
    private readonly services: Services,
    turns: Turns,
    private readonly outbox: Outbox,
  ) {
    this.#answers = new ChangeAnswers(services, turns, outbox);
  }

  interruptAll(): void {
    for (const siblings of this.#byKey.values()) for (const { interrupt } of siblings) interrupt("missed");
  }

  /** Written by hand, because a real generator's `return` would wait for the next change. */
  open(request: SubscriptionRequest): LiveAnswers {
    const { feed, authenticator, logger, store } = this.services;
    const { key, query } = request;
    if (!store.isInSync) throw unavailable("The database is not available.");
    const siblings = getOrAdd(this.#byKey, key.id, () => new Set());
    const document = admit(siblings, request);
    request.args.document = document;

    const subscriber = feed.subscribe(request.filter);
    let changes: DeliveryChange[] = [];
    let batch: Answer[] = [];
    let release = (): void => {};
    let isOpen = true;
    let farewell: Answer | undefined;
    const close = (): void => {
      if (!isOpen) return;
      isOpen = false;
      batch = [];
      release();
      subscriber.close();
      stopWatching();
      siblings.delete(entry);
      if (siblings.size === 0) this.#byKey.delete(key.id);
    };
    const interrupt = (reason: Interruption): void => {
      close();
      if (reason === "revoked")
        farewell = refusal([unauthenticated("This API key has been revoked or has expired.")], logger);
      live.onInterrupt(reason);
    };
    const stopWatching = authenticator.watch(key, () => interrupt("revoked"));
    const entry = { query, document, interrupt };
    siblings.add(entry);

    const refill = async (): Promise<void> => {
      release();
      if (changes.length === 0) changes = (await subscriber.take()) ?? [];
      if (!isOpen) return;
      const answers = await this.#answers.answer(changes, request, () => isOpen);
      if (!isOpen) return;
      batch = answers;
      changes = changes.slice(answers.length);
      const bytes = answers.reduce((sum, { json }) => sum + json.length, 0);
      release = this.outbox.hold(bytes, () => interrupt("missed"));
    };
    const next = async (): Promise<IteratorResult<Answer, void>> => {
      if (batch.length === 0) await refill();
      const value = isOpen ? batch.shift() : farewell;
      farewell = undefined;
      return value ? { done: false, value } : done;
    };
    const end = async (): Promise<typeof done> => {
      close();
      return done;
    };
    const live = {
      next,
      return: end,
      throw: end,
      onInterrupt() {},
      [Symbol.asyncIterator]: () => live,
    } as LiveAnswers;
    return live;
  }
}
