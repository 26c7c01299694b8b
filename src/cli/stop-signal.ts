/** Resolves on SIGTERM or SIGINT. Repeats are ignored, since npm and the terminal may each send one. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => resolve());
  });
}
