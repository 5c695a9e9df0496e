/** What a slider tells the app. `passing` says that it is in mid-drag. */
interface SliderReport {
  name: string;
  value: number | string;
  edition: number;
  number: number;
  passing: boolean;
  isAnswered?: boolean;
}

interface Window {
  /** Each slider's latest report, by its name. */
  gbvizReports?: Map<string, SliderReport>;
  navigation?: EventTarget;
  gbvizMount?: (component: any) => () => void;
}
