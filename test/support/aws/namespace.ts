/**
 * A command line that runs in a new network namespace, which has no interface but its own loopback.
 * The proxy's address there leads to the real proxy, and nothing else leads anywhere.
 */
export function walledIn(argv, proxy, folder) {
  const [host, port] = proxy.split(":");
  const socket = `${folder}/proxy.sock`;
  const socat = "setpriv --pdeathsig KILL socat -t 600";
  const inside = `
    ip link set lo up
    ${socat} TCP-LISTEN:${port},bind=${host},fork,reuseaddr,nodelay UNIX-CONNECT:${socket} 2>/dev/null &
    until [ -S ${socket} ] && [ -n "$(ss -Hltn)" ]; do sleep 0.01; done
    exec "$@"`;
  const outside = `
    ${socat} UNIX-LISTEN:${socket},fork TCP:${proxy},nodelay 2>/dev/null &
    script=$1; shift
    exec unshare --net sh -c "$script" sh "$@"`;
  return ["sh", "-c", outside, "sh", inside, ...argv];
}
