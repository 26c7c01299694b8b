import { setTimeout as sleep } from "node:timers/promises";
import type { Server } from "./fleet.ts";
import { Random } from "./random.ts";
import type { Scene } from "./scene.ts";

/** Gives up after a while: nothing is sent while a dead process's leases run out, for one. */
function next(scene: Scene, event: string, victim: Server): Promise<void> {
  return new Promise((resolve) => {
    const onEvent = (server = victim) => {
      if (server !== victim) return;
      clearTimeout(timer);
      scene.off(event, onEvent);
      resolve();
    };
    const timer = setTimeout(onEvent, 2000);
    scene.on(event, onEvent);
  });
}

// Chance alone would seldom hit the few milliseconds that matter most, so some kills wait for them.
const moments: ((scene: Scene, victim: Server, luck: number) => Promise<unknown>)[] = [
  (scene, victim) => next(scene, "acknowledged", victim),
  (scene, victim, luck) => next(scene, "publishing", victim).then(() => sleep(luck * scene.latestPublishMs)),
  (scene, victim) => next(scene, "sending", victim),
  async () => {},
];

/** Kills a server with SIGKILL and starts it again, so many times. Every fifth kill hits one that is starting. */
export async function keepKilling(scene: Scene, kills: number): Promise<void> {
  const random = new Random("killer");
  for (let done = 0; done < kills && scene.isStormy; ) {
    await sleep(random.between(300, 2500));
    const victim = random.pick(scene.fleet.servers);
    await moments[done % 5](scene, victim, random.fraction());
    await victim.kill();
    if (++done % 5 === moments.length && done < kills) {
      victim.launch();
      await sleep(random.between(50, 1000));
      await victim.kill();
      done++;
    }
    await victim.start();
  }
}
