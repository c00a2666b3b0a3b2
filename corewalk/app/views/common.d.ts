// What common.js gives every view, for the type check.

declare function element(tag: string, className: string, parent: Element | null, text?: string): HTMLElement;

// The views that a saved web page uses.

type Host = { plotly: () => Promise<unknown>; room: (room: [number, number]) => void };
type View = (root: HTMLElement, data: object, emit: (event: never) => void, host?: Host) => void;
declare const textView: View, walkersView: View, slidersView: View, scrubberView: View;
