import { SIMULATED } from "./faults.ts";

const NEVER = () => new Promise(() => undefined);

/** One invocation of a function, or one container. It can die or freeze between any two effects. */
export class Process {
  isDead = false;
  frozenUntil = 0;

  /** `troubles` names the faults by which it crashes and freezes, and how long it then sleeps. */
  constructor(world, name, troubles) {
    Object.assign(this, { world, name, troubles });
    this.death = new Promise((resolve) => {
      this.onDeath = resolve;
    });
  }

  kill() {
    this.isDead = true;
    this.onDeath();
  }

  /** Something outside the process, which takes place at one moment on its way there and back. */
  async effect(action) {
    const { world, troubles } = this;
    if (world.faults.strikes(troubles.crash)) this.kill();
    else if (world.faults.strikes(troubles.freeze))
      this.frozenUntil = world.now + troubles.freezeMs();
    if (this.frozenUntil > world.now) await world.sleep(this.frozenUntil - world.now);
    if (this.isDead) return await NEVER();
    await world.sleep(world.random.between(1, world.latencyMs));
    return action();
  }

  /** Rejects if it dies first. */
  run(work) {
    const died = this.death.then(() => Promise.reject(new Error(`${SIMULATED}${this.name} died`)));
    return Promise.race([work, died]);
  }
}
