// No storage at all: what the API and the sender cost on their own.
import { Sender } from "./sender.ts";
import { serve } from "./serve.ts";

const sender = new Sender();

serve(sender, (deliveries) => {
  for (const delivery of deliveries) sender.send(delivery).catch(console.error);
  return undefined;
});
