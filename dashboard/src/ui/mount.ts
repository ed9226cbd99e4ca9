import { type ComponentChild, options, render } from "preact";

// Preact would run effects after the next frame. A key, a click or a reload could come first, and meet a page that is not ready.
options.requestAnimationFrame = (runEffects) => queueMicrotask(runEffects);

export const mount = (root: ComponentChild) => render(root, document.getElementById("app") ?? document.body);
