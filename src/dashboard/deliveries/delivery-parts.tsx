import type { ReactNode } from "react";
import { useMutate } from "../api/hooks.ts";
import { Problem, toProblem } from "../api/problem.ts";
import {
  CancelDeliveryDocument,
  type DeliveryRowFragment,
  RetryDeliveryDocument,
} from "../generated/operations.ts";
import { Badge } from "../ui/feedback.tsx";
import { capitalise, none } from "../ui/format.ts";
import { Countdown } from "../ui/time.tsx";
import { ActionButton } from "../ui/toasts.tsx";

interface Props {
  delivery: DeliveryRowFragment;
}

const tones = { PENDING: "warn", DELIVERED: "good", FAILED: "bad" } as const;

export function DeliveryStatus({ delivery: { status } }: Props): ReactNode {
  return <Badge tone={tones[status]}>{capitalise(status)}</Badge>;
}

export function NextAttempt({ delivery: { nextAttemptAt, endpoint } }: Props): ReactNode {
  if (!nextAttemptAt) return none;
  return endpoint.isActive ? <Countdown to={nextAttemptAt} /> : "on resume";
}

/** Cancel for a pending delivery, and Retry for one that has ended. */
export function DeliveryAction({
  delivery: { id, status },
  className,
}: Props & { className?: string }): ReactNode {
  const mutate = useMutate();
  const isPending = status === "PENDING";
  const [verb, done] = isPending ? ["Cancel", "cancelled"] : ["Retry", "queued again"];
  async function act(): Promise<string> {
    try {
      await (isPending ? mutate(CancelDeliveryDocument, { id }) : mutate(RetryDeliveryDocument, { id }));
    } catch (error) {
      const { code, message } = toProblem(error);
      throw code === "CONFLICT" ? new Problem(`Not ${done}. ${message}`) : error;
    }
    return `Delivery ${id} was ${done}.`;
  }
  return (
    <ActionButton className={className} aria-label={`${verb} ${id}`} action={act}>
      {verb}
    </ActionButton>
  );
}
