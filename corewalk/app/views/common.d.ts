// What common.js gives every view, for the type check.

declare function element(tag: string, className: string, parent: Element | null, text?: string): HTMLElement;
