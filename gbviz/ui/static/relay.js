/* Sends the sliders' reports. It stands among the charts, so that only those are run again. */

/** @param {{parentElement: HTMLElement & {send?: () => void},
 *   setStateValue: (name: string, value: unknown) => void}} component */
export default function ({ parentElement, setStateValue }) {
  const send = () => {
    const reports = [...(window.gbvizReports?.values() ?? [])].filter((each) => !each.isAnswered);
    reports.sort((one, other) => one.number - other.number);
    if (reports.length) setStateValue("reports", reports);
  };
  if (parentElement.send) window.removeEventListener("gbviz-report", parentElement.send);
  else send(); // those that were made while the page was changing
  window.addEventListener("gbviz-report", (parentElement.send = send));
  return () => window.removeEventListener("gbviz-report", send);
}
