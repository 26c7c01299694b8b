import { X } from "lucide-react";
import { createContext, type ReactNode, useContext, useEffect, useState } from "react";
import { toProblem } from "../api/problem.ts";

interface Toast {
  tone: "good" | "bad";
  message: string;
}

const ToastContext = createContext<(toast: Toast) => void>(() => {});
const shownMs = 5000;

export function Toasts({ children }: { children: ReactNode }): ReactNode {
  const [toast, setToast] = useState<Toast>();
  useEffect(() => {
    // Bad news stays until it has been read.
    if (toast?.tone !== "good") return;
    const timer = setTimeout(() => setToast(undefined), shownMs);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <ToastContext value={setToast}>
      {children}
      <div role="status" className="toasts">
        {toast && (
          <div className={`notice row ${toast.tone}`}>
            <span>{toast.message}</span>
            <button
              type="button"
              className="button quiet small"
              aria-label="Dismiss"
              onClick={() => setToast(undefined)}
            >
              <X />
            </button>
          </div>
        )}
      </div>
    </ToastContext>
  );
}

export function useAnnounce(): (message: string) => void {
  const show = useContext(ToastContext);
  return (message) => show({ tone: "good", message });
}

interface ActionProps {
  /** Resolves with what to tell the user. */
  action(): Promise<string>;
  className?: string;
  "aria-label"?: string;
  children: ReactNode;
}

export function ActionButton({ action, className = "", ...rest }: ActionProps): ReactNode {
  const show = useContext(ToastContext);
  const [isBusy, setBusy] = useState(false);
  async function run(): Promise<void> {
    if (isBusy) return;
    setBusy(true);
    try {
      show({ tone: "good", message: await action() });
    } catch (error) {
      show({ tone: "bad", message: toProblem(error).message });
    }
    setBusy(false);
  }
  return (
    <button type="button" className={`button ${className}`} aria-busy={isBusy} onClick={run} {...rest} />
  );
}
