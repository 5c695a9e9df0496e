/* Starts the next run of a page that is filling in, once this run has reached the browser. */

/** @param {{data: number, setStateValue: (name: string, value: unknown) => void}} component */
export default function ({ data, setStateValue }) {
  const answer = setTimeout(() => setStateValue("seen", data));
  return () => clearTimeout(answer);
}
