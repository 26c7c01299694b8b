// How an endpoint is sent to: retries, time-out, concurrency, rate and order.
import { checkListLength, checkRange, merge } from "../core/input.ts";
import { limits } from "../core/limits.ts";
import type { EndpointOptions } from "../core/model.ts";
import type { EndpointInput } from "./input.ts";

type Limit = "timeoutSeconds" | "maxConcurrency" | "maxPerSecond";
export type Pacing = Pick<EndpointOptions, Limit | "retryDelaysSeconds" | "ordered">;

export const defaultPacing: Pacing = {
  retryDelaysSeconds: [300, 900],
  timeoutSeconds: 10,
  maxConcurrency: 64,
  maxPerSecond: null,
  ordered: false,
};

const checkDelays = (delays: readonly number[]): number[] =>
  checkListLength(delays, "retryDelaysSeconds", limits.retryDelays).map((delay, index) =>
    checkRange(delay, `retryDelaysSeconds.${index}`, 1, limits.retryDelaySeconds),
  );

export function mergePacing(kept: Pacing, input: EndpointInput): Pacing {
  const mergeLimit = <F extends Limit>(field: F): Pacing[F] | number =>
    merge<number, Pacing[F] | number>(input[field], kept[field], defaultPacing[field], (value) =>
      checkRange(value, field, 1, limits[field]),
    );
  return {
    retryDelaysSeconds: merge(
      input.retryDelaysSeconds,
      kept.retryDelaysSeconds,
      defaultPacing.retryDelaysSeconds,
      checkDelays,
    ),
    timeoutSeconds: mergeLimit("timeoutSeconds"),
    maxConcurrency: mergeLimit("maxConcurrency"),
    maxPerSecond: mergeLimit("maxPerSecond"),
    ordered: merge(input.ordered, kept.ordered, false, Boolean),
  };
}
