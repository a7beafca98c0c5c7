import type { ReactNode } from "react";
export function Brand(): ReactNode {
  return (
    <span className="brand">
      <svg viewBox="0 0 32 32" aria-hidden="true">
        <rect width="32" height="32" rx="8" />
        <path d="M9 8v16M16 17v7M23 13v11" />
      </svg>
      Downbeat
    </span>
  );
}
