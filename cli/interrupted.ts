/** Resolves on the first Ctrl-C or request to terminate. A second one ends the process at once, as usual. */
export function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    function stop(): void {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    }
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}
