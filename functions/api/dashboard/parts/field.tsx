import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

interface FieldProps {
  label: string;
  hint?: string;
  children: ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: its child is the control
    <label className="field">
      <span>
        {label} {hint && <span className="muted">{hint}</span>}
      </span>
      {children}
    </label>
  );
}

type CheckProps = { name: string; label: string; isTicked?: boolean };

export function Check({ name, label, isTicked }: CheckProps): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" name={name} defaultChecked={isTicked} />
      {label}
    </label>
  );
}

type IconButtonProps = ComponentProps<"button"> & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, ...props }: IconButtonProps): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={label} {...props}>
      <Icon />
    </button>
  );
}
