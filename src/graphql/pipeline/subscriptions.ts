import { type ExecutionArgs, type ExecutionResult, execute } from "graphql";
import { unauthenticated } from "../../access/authenticator.ts";
import { getOrAdd } from "../../core/collections.ts";
import { limitExceeded, unavailable } from "../../core/errors.ts";
import { formatCount, limits } from "../../core/limits.ts";
import type { ApiKey, Delivery } from "../../core/model.ts";
import type { DeliveryChange, FeedFilter } from "../../deliveries/live-feed.ts";
import { Context } from "../context.ts";
import { createLoaders, type Loaders } from "../loaders.ts";
import type { Services } from "../services.ts";
import { type Answer, answer, refusal } from "./answers.ts";

/** Why the server ended a subscription. `missed` also covers shutting down: the client should come back. */
export type Interruption = "revoked" | "missed";

export interface LiveAnswers extends AsyncGenerator<Answer, void, undefined> {
  /** Transports set this, to end the connection in their own way. */
  onInterrupt(reason: Interruption): void;
}

/** Executed with its batch, and written out only when it is first sent. */
interface Message {
  result: ExecutionResult | Promise<ExecutionResult>;
  answer?: Answer;
}

export interface SubscriptionRequest {
  key: ApiKey;
  filter: FeedFilter;
  args: ExecutionArgs;
  /** The same for subscribers that get the same message from the same change. */
  signature: string;
}

const done = { done: true, value: undefined } as const;

export class Subscriptions {
  readonly #byKey = new Map<number, Set<(reason: Interruption) => void>>();
  readonly #loaders: Loaders;
  #shared = new Map<string, WeakMap<Delivery, Message>>();
  #sharedVersion = 0;

  constructor(private readonly services: Services) {
    this.#loaders = createLoaders(services.store);
  }

  interruptAll(): void {
    for (const interrupts of this.#byKey.values()) for (const interrupt of interrupts) interrupt("missed");
  }

  /** Written by hand, because a real generator's `return` would wait for the next change. */
  open(request: SubscriptionRequest): LiveAnswers {
    const { feed, authenticator, logger, store } = this.services;
    const { key } = request;
    if (!store.isInSync) throw unavailable("The database is not available.");
    const siblings = getOrAdd(this.#byKey, key.id, () => new Set());
    if (siblings.size >= limits.subscriptionsPerKey) {
      throw limitExceeded(
        `A key may have at most ${formatCount(limits.subscriptionsPerKey)} subscriptions open.`,
      );
    }

    const subscriber = feed.subscribe(request.filter);
    let batch: Message[] = [];
    let isOpen = true;
    let farewell: Answer | undefined;
    const close = (): void => {
      if (!isOpen) return;
      isOpen = false;
      subscriber.close();
      stopWatching();
      siblings.delete(interrupt);
      if (siblings.size === 0) this.#byKey.delete(key.id);
    };
    const interrupt = (reason: Interruption): void => {
      close();
      if (reason === "revoked")
        farewell = refusal([unauthenticated("This API key has been revoked or has expired.")], logger);
      live.onInterrupt(reason);
    };
    const stopWatching = authenticator.watch(key, () => interrupt("revoked"));
    siblings.add(interrupt);

    const end = async (): Promise<typeof done> => {
      close();
      return done;
    };
    const next = async (): Promise<IteratorResult<Answer, void>> => {
      if (batch.length === 0)
        batch = ((await subscriber.take()) ?? []).map((change) => this.#messageFor(change, request));
      const message = batch.shift();
      if (message && !message.answer) {
        const result = await message.result;
        message.answer ??= answer(result, logger);
      }
      const value = isOpen ? message?.answer : farewell;
      farewell = undefined;
      return value ? { done: false, value } : done;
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

  /** Subscribers with the same query share one execution, for as long as no commit could have outdated it. */
  #messageFor(change: DeliveryChange, { key, args, signature }: SubscriptionRequest): Message {
    const run = (): Message => ({
      result: execute({
        ...args,
        rootValue: change,
        contextValue: new Context(this.services, { key }, this.#loaders),
      }),
    });
    if (change.skipped > 0) return run();
    if (this.#sharedVersion !== this.services.feed.version) {
      this.#sharedVersion = this.services.feed.version;
      this.#shared = new Map();
    }
    const messages = getOrAdd(this.#shared, signature, () => new WeakMap<Delivery, Message>());
    const message = messages.get(change.delivery) ?? run();
    messages.set(change.delivery, message);
    return message;
  }
}
