import type { ReactNode } from "react";
import type { PagePlaceFragment } from "../generated/operations.ts";
import { useUrlState } from "./url-state.ts";

export function Pager({ place }: { place: PagePlaceFragment }): ReactNode {
  const url = useUrlState();
  if (url.isFirstPage && !place.hasNextPage) return null;
  const steps = [
    ["Newest", !url.isFirstPage, {}],
    ["Newer", place.hasPreviousPage, { before: place.startCursor }],
    ["Older", place.hasNextPage, { after: place.endCursor }],
  ] as const;
  return (
    <nav className="row end" aria-label="Pages">
      {steps.map(([label, isPossible, page]) => (
        <button
          key={label}
          type="button"
          className="button"
          disabled={!isPossible}
          onClick={() => url.set(page)}
        >
          {label}
        </button>
      ))}
    </nav>
  );
}
