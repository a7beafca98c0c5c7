// A browser may forbid storage. The dashboard then works until its page is closed.

type Name = "token" | "theme";

export function recall(name: Name): string | undefined {
  try {
    return localStorage.getItem(`downbeat.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: Name, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(`downbeat.${name}`);
    else localStorage.setItem(`downbeat.${name}`, value);
  } catch {
    return;
  }
}
