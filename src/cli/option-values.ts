import { InvalidArgumentError } from "commander";

export const numberBetween =
  (least: number, most: number, kind: "whole number" | "number" = "whole number") =>
  (text: string): number => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= least && value <= most && (kind === "number" || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`It takes a ${kind} from ${least} to ${most}.`);
  };
