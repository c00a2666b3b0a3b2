// The browser's end of direct.py: it posts a dragged slider's move, and gives the reply to every view.
// Each view is a module of its own, so what they share is kept on the document.

/**
 * @typedef {{path: string, secret: string, moves: number, key: string}} Line
 * @typedef {{secret: string, moves: number, views: Record<string, object>}} Reply
 */

const shared = /** @type {Document & {corewalkReply?: Reply}} */ (document);

/**
 * Streamlit's data for a view, unless a newer reply from direct.py has replaced it.
 * @param {{line: Line | null, view: object}} data
 */
// biome-ignore lint/correctness/noUnusedVariables: mount.js, which follows this script, calls it.
function newest({ line, view }) {
  const reply = shared.corewalkReply;
  const newer = line && reply?.secret === line.secret && reply.moves > line.moves && reply.views[line.key];
  // A reply leaves out the text's words, which no move changes.
  return newer ? { ...view, ...newer } : view;
}

/**
 * @param {Line} line
 * @param {object} move
 * @param {(message: object) => void} tellStreamlit
 */
// biome-ignore lint/correctness/noUnusedVariables: mount.js, which follows this script, calls it.
async function post({ path, secret }, move, tellStreamlit) {
  const reply = await fetch(path, { method: "POST", headers: { "x-corewalk-line": secret }, body: JSON.stringify(move) })
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  if (!reply) return tellStreamlit(move);
  if (!reply.views) return tellStreamlit({});
  if (shared.corewalkReply?.secret === secret && shared.corewalkReply.moves > reply.moves) return;
  shared.corewalkReply = { ...reply, secret };
  for (const root of document.querySelectorAll(".cw-direct")) root.dispatchEvent(new Event("cw-reply"));
}
