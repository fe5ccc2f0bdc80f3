import type { ReactNode } from 'react';

interface ChoicesProps {
  legend: string;
  name: string;
  /** Each value with its label. */
  labels: Record<string, string>;
  chosen: readonly string[];
}

export function Choices({ legend, name, labels, chosen }: ChoicesProps): ReactNode {
  return (
    <fieldset className="choices">
      <legend>{legend}</legend>
      {Object.entries(labels).map(([value, label]) => (
        <label key={value}>
          <input type="checkbox" name={name} value={value} defaultChecked={chosen.includes(value)} /> {label}
        </label>
      ))}
    </fieldset>
  );
}

export const chosenIn = (form: HTMLFormElement, name: string): string[] => new FormData(form).getAll(name) as string[];
