import type { EndpointConfigInput, EndpointKind, EndpointNameFragment } from "../generated/operations.ts";

interface FieldText {
  label: string;
  placeholder?: string;
  hint?: string;
  optional?: boolean;
}

interface Kind {
  label: string;
  summary: string;
  isSigned: boolean;
  url?: FieldText;
  config?: Partial<Record<keyof EndpointConfigInput, FieldText>>;
}

const signedUrl = {
  label: "URL",
  placeholder: "https://example.com/webhooks",
  hint: "HTTPS, on a public address. Credentials in it become Basic authorization.",
};

export const kinds: Record<EndpointKind, Kind> = {
  EVENT: {
    label: "Webhook",
    summary: "Signed JSON, for the events you choose",
    isSigned: true,
    url: signedUrl,
  },
  SIEM: { label: "SIEM", summary: "Every event, audit events included", isSigned: true, url: signedUrl },
  SLACK: {
    label: "Slack",
    summary: "A message in a channel",
    isSigned: false,
    url: {
      label: "Webhook URL",
      placeholder: "https://hooks.slack.com/services/…",
      hint: "From the Incoming Webhooks page of your Slack app.",
    },
  },
  DISCORD: {
    label: "Discord",
    summary: "A message in a channel or thread",
    isSigned: false,
    url: {
      label: "Webhook URL",
      placeholder: "https://discord.com/api/webhooks/…",
      hint: "From the channel's settings, under Integrations.",
    },
    config: {
      threadId: { label: "Thread id", optional: true },
      username: { label: "Name to post under", optional: true },
    },
  },
  TELEGRAM: {
    label: "Telegram",
    summary: "A message from your bot",
    isSigned: false,
    config: {
      botToken: { label: "Bot token", hint: "From @BotFather. It cannot be read back." },
      chatId: { label: "Chat id", hint: "The chat's number, or a public channel's @name." },
      threadId: { label: "Topic id", optional: true },
    },
  },
  SENTRY: {
    label: "Sentry",
    summary: "An event in a project",
    isSigned: false,
    url: {
      label: "DSN",
      placeholder: "https://key@o0.ingest.sentry.io/0",
      hint: "From the project's settings, under Client Keys.",
    },
    config: {
      environment: { label: "Environment", optional: true },
      release: { label: "Release", optional: true },
    },
  },
};

export const configFieldsOf = (kind: EndpointKind): [keyof EndpointConfigInput, FieldText][] =>
  Object.entries(kinds[kind].config ?? {}) as [keyof EndpointConfigInput, FieldText][];

export const nameOf = ({ id, kind, url, description }: EndpointNameFragment): string =>
  description || url?.replace(/^https:\/\//, "") || `${kinds[kind].label} ${id}`;
