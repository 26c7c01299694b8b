/** Numbers that JavaScript would round stay as raw text, which `JSON.stringify` writes back digit for digit. */
export const parseExactJson = (text: string): unknown =>
  JSON.parse(text, (_key: string, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && context?.source && context.source !== String(value)
      ? JSON.rawJSON(context.source)
      : value,
  );

export const indentJson = (value: unknown): string => JSON.stringify(value, null, 2);
