export const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

export const withUnit = ({ label, unit }: { label: string; unit: string }): string =>
  unit ? `${label} (${unit})` : label;
