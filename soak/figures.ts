export function printFigures(title: string, figures: Record<string, number | string>): void {
  const lines = Object.entries(figures).map(
    ([name, value]) => `  ${name.padEnd(48)}${value.toLocaleString("en-US").padStart(14)}`,
  );
  console.log([title, ...lines].join("\n"));
}
