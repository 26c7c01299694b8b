import { type DocumentNode, GraphQLError, type GraphQLSchema, parse, Source, validate } from "graphql";
import { LRUCache } from "lru-cache";
import { limitExceeded } from "../../core/errors.ts";
import { formatCount, type InputLimits, limits } from "../../core/limits.ts";
import { checkDocumentLimits } from "./document-limits.ts";

// No longer than the lowest token limit, so a cached document is within every caller's.
const maxCachedLength = limits.otherInput.tokens;
// A syntax tree takes about a hundred times the room of its text.
const maxCachedTotalLength = 300_000;
const maxErrors = 20;

const tooLong = (most: string): Error =>
  limitExceeded(`A query may have at most ${most}. Pass large values as variables.`);

/** Parses and validates queries, and remembers the good ones. */
export class Documents {
  readonly #valid = new LRUCache<string, DocumentNode>({
    maxSize: maxCachedTotalLength,
    maxEntrySize: maxCachedLength,
    sizeCalculation: (_, query) => query.length,
  });

  constructor(private readonly schema: GraphQLSchema) {}

  /** Returns the document or what is wrong with it. Throws if it is past a limit. */
  read(query: string, { queryLength, tokens: maxTokens }: InputLimits): DocumentNode | GraphQLError[] {
    if (query.length > queryLength) throw tooLong(`${formatCount(queryLength)} characters`);
    const cached = this.#valid.get(query);
    if (cached) return cached;
    try {
      const source = new Source(query);
      const document = parse(source, { maxTokens });
      // Each error would scan the text for its line, and every row can have one. Tokens know their lines already.
      source.body = "";
      checkDocumentLimits(document);
      const errors = validate(this.schema, document, undefined, { maxErrors });
      if (errors.length > 0) return [...errors];
      this.#valid.set(query, document);
      return document;
    } catch (error) {
      // The parser recurses, so nesting is first noticed by the stack.
      if (error instanceof RangeError)
        throw limitExceeded(`A query may have a depth of at most ${limits.queryDepth}.`);
      if (!(error instanceof GraphQLError)) throw error;
      if (!/more tha[nt] \d+ tokens/.test(error.message)) return [error];
      throw tooLong(`${formatCount(maxTokens)} tokens`);
    }
  }
}
