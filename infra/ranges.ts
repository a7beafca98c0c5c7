/** An IPv4 range, as its first address and its number of addresses. */
function parse(cidr: string): { first: number; size: number } {
  const [address = "", mask] = cidr.split("/");
  const first = address.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0);
  return { first, size: 2 ** (32 - Number(mask)) };
}

/** Whether the text is a range with a mask from /16 to /24, and names its first address. */
export function isVpcRange(cidr: string): boolean {
  const octets = /^(\d+)\.(\d+)\.(\d+)\.0\/(?:1[6-9]|2[0-4])$/.exec(cidr)?.slice(1);
  const { first, size } = parse(cidr);
  return octets?.every((octet) => Number(octet) < 256) === true && first % size === 0;
}

export function overlap(one: string, other: string): boolean {
  const [a, b] = [parse(one), parse(other)];
  return a.first < b.first + b.size && b.first < a.first + a.size;
}

/** One of the equal parts of a range, whose masks are `bits` longer. */
export function partOf(cidr: string, bits: number, index: number): string {
  const { first, size } = parse(cidr);
  const start = first + (index * size) / 2 ** bits;
  const octets = [24, 16, 8, 0].map((shift) => (start >>> shift) & 255);
  return `${octets.join(".")}/${32 - Math.log2(size) + bits}`;
}
