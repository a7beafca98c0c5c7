// A browser may forbid storage. The dashboard then works until its page is closed.

type Name = "token" | "theme" | `visit.${string}`;

export function recall(name: Name): string | undefined {
  try {
    return localStorage.getItem(`downbeat.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Calls back when another tab changes it. Gives a way to stop. */
export function onChangeElsewhere(name: Name, follow: () => void): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  addEventListener("storage", ({ key }) => [null, `downbeat.${name}`].includes(key) && follow(), {
    signal,
  });
  // A page that the back button brings back has heard nothing meanwhile.
  addEventListener("pageshow", ({ persisted }) => persisted && follow(), { signal });
  return () => stop.abort();
}

export function remember(name: Name, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(`downbeat.${name}`);
    else localStorage.setItem(`downbeat.${name}`, value);
  } catch {
    return;
  }
}
