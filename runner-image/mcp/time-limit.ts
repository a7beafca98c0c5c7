/** In place of a client's own limit, in milliseconds. The supervisor keeps each server's. */
export const NEVER = 2 ** 31 - 1;

export class Late extends Error {}

/** Throws `Late` at the limit, whether or not `action` heeds its signal. */
export async function inTime<Result>(
  seconds: number,
  action: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const late = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const overdue = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      reject(new Late(`gave no answer in ${seconds} s (its \`timeoutSeconds\`)`));
      late.abort();
    }, seconds * 1000).unref();
  });
  try {
    return await Promise.race([overdue, action(late.signal)]);
  } finally {
    clearTimeout(timer);
  }
}
